#include "shapes/grid.hpp"

namespace aureole {
namespace {

constexpr Index default_cells = 16;
/// A side that exceeds a whole number of voxels by less than this takes no more.
constexpr double side_rounding = 1e-6;

Index checked_side(double cells, Index jagged, char axis) {
  if (!(cells * double(jagged) <= longest_side)) {
    throw Error("the grid would be {:.3g} voxels along {}, above the limit of {}: check -size, -grid, -dpl and -jagged",
                cells * double(jagged), axis, longest_side);
  }
  return Index(cells);
}

/// Cells along x, before refinement.
double cells_along_x(const Shape& shape, const GridRequest& request, const WaveScale& wave, double side) {
  const Index listed = shape.cells ? shape.cells->extent.x : 0;
  const Index given = request.cells.x > 0 ? request.cells.x : listed;
  if (given > 0) {
    if (request.voxels_per_wavelength && (request.size || request.equivalent_radius || shape.own_size)) {
      throw Error(
          "-dpl cannot be given when both the size (-size, -eq_rad or a contour) and the grid (-grid or a "
          "geometry file) are known");
    }
    return double(given);
  }
  const auto extent = known_extent(shape, request);
  if (!extent && request.equivalent_radius) {
    throw Error("-eq_rad needs -grid with -shape {}, whose volume is not known in advance", shape.name);
  }
  if (!extent) return default_cells;
  const double density = request.voxels_per_wavelength.value_or(wave.default_voxels_per_wavelength);
  const double needed = std::ceil(*extent * density / (side * wave.wavelength));
  const double least = request.voxels_per_wavelength ? 1 : double(wave.min_default_cells);
  return std::ceil(std::max(least, needed) / double(request.jagged));
}

}  // namespace

std::optional<double> known_extent(const Shape& shape, const GridRequest& request) {
  if (request.size) return request.size;
  if (!request.equivalent_radius) return shape.own_size;
  if (!shape.volume) return std::nullopt;
  return *request.equivalent_radius * std::cbrt(4 * pi / (3 * *shape.volume));
}

Index fitted_layers(const Shape& shape, const GridRequest& request, Index cells_along_x) {
  const Vec3 ratios = request.voxel_ratios.value_or(Vec3{1, 1, 1});
  return checked_side(std::ceil(shape.extent.z * double(cells_along_x) * ratios.x / ratios.z - side_rounding), 1, 'z');
}

Grid choose_grid(const Shape& shape, const GridRequest& request, const WaveScale& wave) {
  Grid grid{.box = {}, .jagged = request.jagged, .symmetry = shape.symmetry};
  if (const auto& ratios = request.voxel_ratios) {
    const double longest = std::max({ratios->x, ratios->y, ratios->z});
    grid.sides = {ratios->x / longest, ratios->y / longest, ratios->z / longest};
  }
  Int3 cells{checked_side(cells_along_x(shape, request, wave, grid.sides.x), request.jagged, 'x'), 0, 0};
  const bool is_held = request.held && wave.encloses_shape;
  const Int3 held = request.held ? request.held->cells() : Int3{};
  if (request.held && !shape.cells) cells.x = held.x / request.held->jagged;
  if (wave.fits_height && request.cells.y == 0) {
    const Index layers = is_held ? held.z : fitted_layers(shape, request, cells.x);
    const double span = double(layers) * grid.sides.z / (shape.extent.z * grid.sides.x);
    cells.x = checked_side(std::ceil(span - side_rounding), 1, 'x');
    if (is_held) cells.x = with_parity_of(held.x, cells.x);
    if (double(cells.x) - span > side_rounding) grid.spare = double(cells.x) - span;
  }
  for (int axis = 0; axis < 3; ++axis) {
    const char name = "xyz"[axis];
    const double exact = shape.extent[axis] * (double(cells.x) - grid.spare) * grid.sides.x / grid.sides[axis];
    const double natural = shape.cells           ? double(shape.cells->extent[axis])
                           : wave.encloses_shape ? std::ceil(exact - side_rounding)
                                                 : std::round(exact);
    const Index asked = request.cells[axis];
    if (asked > 0 && double(asked) < natural && (axis > 0 || shape.cells)) {
      throw Error("-grid: the particle needs {} cells along {}, but {} were given", natural, name, asked);
    }
    if (axis == 0) continue;
    if (natural == 0) throw Error("the particle is under half a voxel thick along {}: use a finer -grid", name);
    cells[axis] = checked_side(asked > 0 ? double(asked) : natural, request.jagged, name);
    const bool parity_changed = (cells[axis] - Index(natural)) % 2 != 0;
    if (is_held && asked == 0) cells[axis] = with_parity_of(held[axis], cells[axis]);
    if (parity_changed && axis == 1) grid.symmetry.mirror_y = grid.symmetry.quarter_turn = false;
    if (parity_changed && axis == 2) grid.symmetry.mirror_z = false;
  }
  if (grid.sides.x != grid.sides.y) grid.symmetry.quarter_turn = false;
  grid.box = {cells.x * grid.jagged, cells.y * grid.jagged, cells.z * grid.jagged};
  return grid;
}

VoxelScale choose_scale(const Shape& shape, const GridRequest& request, const WaveScale& wave, const Grid& grid,
                        double filled) {
  const double volume = filled * product(grid.sides), width = grid.span() * grid.sides.x;
  const bool corrected = shape.volume && request.volume_correction;
  const double extent_in_sides = corrected ? std::cbrt(volume / *shape.volume) : width;
  if (const auto extent = known_extent(shape, request)) return {*extent / extent_in_sides, *extent, corrected};
  const double side =
      request.equivalent_radius
          ? *request.equivalent_radius * std::cbrt(4 * pi / (3 * volume))
          : wave.wavelength / request.voxels_per_wavelength.value_or(wave.default_voxels_per_wavelength);
  return {side, side * extent_in_sides, corrected};
}

}  // namespace aureole
