#include "model/periodic_grid.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "matvec/line_plan.hpp"
#include "matvec/periodic_tensor.hpp"
#include "model/gradient_request.hpp"

namespace aureole {
namespace {

/// A length that exceeds a whole number of voxels by less than this takes no more.
constexpr double voxel_rounding = 1e-6;

/// In units of the shape's extent along x, as all lengths of a shape are.
PeriodicCell cell_of_shape(const Config& config) {
  const ParticleConfig& particle = config.particle;
  const double extent = known_extent(particle.shape, particle.grid).value();
  return {1 / extent * particle.periods->first, 1 / extent * particle.periods->second};
}

Vec3 sides_in_shape(const Grid& grid) { return 1 / (grid.span() * grid.sides.x) * grid.sides; }

/// The images whose bounding boxes come within a box of this size.
std::vector<Vec3> images_within(const PeriodicCell& cell, const Vec3& extent, const Vec3& box) {
  const Vec3 reach = 0.5 * (extent + box);
  std::vector<Vec3> images = cell.translations(std::hypot(reach.x, reach.y));
  std::erase_if(images, [&](const Vec3& t) { return std::abs(t.x) > reach.x || std::abs(t.y) > reach.y; });
  std::ranges::sort(images, {}, length);
  return images;
}

/// The periods along x and y that whole voxels are to fill, with zero for none.
Rectangle periods_to_fill(const PeriodicCell& cell, const Vec3& extent) {
  constexpr Rectangle none{0, 0, 0, 1};
  if (is_mostly_empty(cell, extent)) return none;
  if (cell.periods() == 1) return {std::abs(cell.first.x), std::abs(cell.first.y), 0, 1};
  const Rectangle rectangle = rectangle_of(cell).value_or(none);
  // A much sheared cell is a narrow strip, which leaves few grids to choose from. It serves bodies that may touch.
  constexpr double clearance = 1.3;
  return rectangle.parts <= 2 || images_within(cell, extent, clearance * extent).size() > 1 ? rectangle : none;
}

/// The voxels in a period: about as many as `side` gives, a good length for a transform, and a multiple of `parts`. If
/// it can, it also puts whole voxels into the body's extent, whose faces then lie between them.
Index voxels_in(double period, double extent, double side, Index parts) {
  constexpr double fewest = 0.96, most = 1.16;
  const double wanted = period / side;
  if (wanted > longest_side)
    throw Error("-period: it would be {:.3g} voxels, above the limit of {}", wanted, longest_side);
  const auto next_from = [&](double least) { return parts * smooth_length(Index(std::ceil(least / double(parts)))); };
  const auto misfit = [&](Index count) {
    const bool fits = extent >= period || whole_count(extent / period * double(count)) > 0;
    return std::pair{!fits, std::abs(double(count) - wanted)};
  };
  Index best = next_from(fewest * wanted);
  for (Index count = best; double(count) <= most * wanted; count = next_from(double(count + 1))) {
    if (misfit(count) < misfit(best)) best = count;
  }
  return best;
}

/// Whether a shape with its images is the same all along an axis, as far as a survey on this grid could tell.
bool is_uniform_along(const Shape& shape, const Grid& grid, int axis) {
  const Vec3 sides = sides_in_shape(grid);
  const int across = 1 - axis;
  // Two samples to a voxel, off its faces.
  const auto place = [&](int a, Index i) { return (double(i - grid.box[a]) + 0.5) * sides[a] / 2; };
  for (Index line = 0; line < 4 * grid.box[across] * grid.box.z; ++line) {
    Vec3 point{0, 0, place(2, line / (2 * grid.box[across]))};
    point[across] = place(across, line % (2 * grid.box[across]));
    const Probe probe(shape, point, axis);
    const int domain = probe.at(0);
    for (Index i = 0; i < 2 * grid.box[axis]; ++i) {
      if (probe.at(place(axis, i)) != domain) return false;
    }
  }
  return true;
}

PeriodicCell cell_on_grid(const Config& config, const Grid& grid) {
  const double extent = known_extent(config.particle.shape, config.particle.grid).value();
  return solved_cell(config, grid, extent / (grid.span() * grid.sides.x));
}

}  // namespace

Grid fit_to_periods(const Config& config, Grid grid, bool any_sides) {
  const Shape& shape = config.particle.shape;
  const Periods& periods = config.particle.periods.value();
  const PeriodicCell pattern{periods.first, periods.second};
  if (!pattern.has_mirrors()) grid.symmetry.mirror_x = grid.symmetry.mirror_y = false;
  if (!pattern.has_quarter_turn()) grid.symmetry.quarter_turn = false;
  if (shape.cells) return grid;

  const Rectangle fill = periods_to_fill(cell_of_shape(config), shape.extent);
  const Vec3 lengths{fill.x, fill.y, 0};
  const Vec3 asked = sides_in_shape(grid);
  const std::optional<Grid>& held = config.particle.grid.held;
  Int3& period = grid.period;
  std::optional<double> scale;  // of the voxels, by the first period that can set it
  for (const int axis : {0, 1}) {
    if (lengths[axis] == 0) continue;
    period[axis] = scale && !any_sides
                       ? whole_count(lengths[axis] / (*scale * asked[axis]))
                       : voxels_in(lengths[axis], shape.extent[axis], asked[axis], axis == 1 ? fill.parts : 1);
    if (held && held->period[axis] > 0) period[axis] = held->period[axis];
    // A period of a few voxels may be far from what was asked, and then sets its own axis alone.
    constexpr Index few = 6;
    if (!scale && (period[axis] > few || !any_sides)) scale = lengths[axis] / double(period[axis]) / asked[axis];
  }
  Vec3 sides = scale.value_or(1) * asked;
  for (const int axis : {0, 1}) {
    if (period[axis] > 0 && any_sides) sides[axis] = lengths[axis] / double(period[axis]);
  }
  for (int axis = 0; axis < 3; ++axis) {
    const double exact = shape.extent[axis] / sides[axis];
    const bool encloses = any_sides && period[axis] > 0;
    grid.box[axis] = std::max<Index>(1, Index(encloses ? std::ceil(exact - voxel_rounding) : std::round(exact)));
    if (held && any_sides) {
      const Index like = held->box[axis] * held->slices[axis];
      grid.box[axis] = period[axis] > 0 ? with_parity_of(like, grid.box[axis]) : like;
    }
    if (period[axis] > 0) grid.box[axis] = std::min(grid.box[axis], period[axis]);
    if (period[axis] == 0 && any_sides) sides[axis] = shape.extent[axis] / double(grid.box[axis]);
  }
  if (fill.shear != 0 && grid.box.x == period.x && period.y > 0) grid.box.y = period.y;

  const double longest = std::max({sides.x, sides.y, sides.z});
  for (int axis = 0; axis < 3; ++axis)
    grid.sides[axis] = sides[axis] > (1 - 1e-12) * longest ? 1 : sides[axis] / longest;
  grid.spare = double(grid.box.x) - 1 / sides.x;
  if (fill.shear != 0 || grid.sides.x != grid.sides.y || grid.box.x != grid.box.y) grid.symmetry.quarter_turn = false;
  return grid;
}

Grid in_slices(const Config& config, Grid grid) {
  const WantedResults& wanted = config.wanted;
  if (config.particle.shape.cells || config.particle.granules || wanted.stores_voxels() || wanted.names_matrices() ||
      wanted.polarimetry || wants_cell_gradient(config) || !config.solver.initial_files.empty())
    return grid;
  const PeriodicCell cell = cell_on_grid(config, grid);
  const Shape shape = shape_in_cell(config, grid);
  for (const int axis : {0, 1}) {
    const bool spans_cell =
        shape.extent[axis] / sides_in_shape(grid)[axis] > double(cell.voxels[axis]) - voxel_rounding;
    if (cell.shear != 0 || cell.voxels[axis] == 0 || !spans_cell || !is_uniform_along(shape, grid, axis)) continue;
    grid.slices[axis] = std::exchange(grid.box[axis], 1);
    if (axis == 0) grid.spare -= double(grid.slices.x - 1);
  }
  if (grid.slices.x != grid.slices.y) grid.symmetry.quarter_turn = false;
  return grid;
}

Shape shape_in_cell(const Config& config, const Grid& grid) {
  Shape whole = config.particle.shape;
  if (whole.cells) return whole;
  const Vec3 sides = sides_in_shape(grid);
  const PeriodicCell cell = cell_of_shape(config);
  if (!cell.has_mirrors()) whole.symmetry.mirror_x = whole.symmetry.mirror_y = false;
  std::vector<Vec3> images = images_within(cell, whole.extent, elementwise(to_real(grid.box + Int3{1, 1, 0}), sides));
  if (images.size() == 1 || !cell_on_grid(config, grid).is_commensurate()) return whole;
  // Neighbours overlap by a hair, lest rounding open a crack between them.
  for (Vec3& image : images) image = (1 - 1e-6) * image;

  const auto one = std::make_shared<const Shape>(whole);
  const auto may_hold = [half = 0.5 * whole.extent](const Vec3& r, int axis) {
    return std::abs(r[axis]) <= half[axis];
  };
  if (!one->on_line) {
    whole.domain_at = [=](Vec3 point) {
      for (const Vec3& image : images) {
        const Vec3 r = point - image;
        const int domain = may_hold(r, 0) && may_hold(r, 1) ? one->domain_at(r) : outside;
        if (domain != outside) return domain;
      }
      return outside;
    };
    return whole;
  }
  whole.domain_at = nullptr;
  whole.on_line = [=](const Vec3& point, int axis) -> DomainsOnLine {
    std::vector<std::pair<DomainsOnLine, double>> lines;
    for (const Vec3& image : images) {
      const Vec3 r = point - image;
      if ((axis == 0 || may_hold(r, 0)) && (axis == 1 || may_hold(r, 1)))
        lines.emplace_back(one->on_line(r, axis), image[axis]);
    }
    return [lines = std::move(lines)](double coordinate) {
      for (const auto& [line, shift] : lines) {
        if (const int domain = line(coordinate - shift); domain != outside) return domain;
      }
      return outside;
    };
  };
  return whole;
}

PeriodicCell whole_cell(const Config& config, const Grid& grid, double side) {
  const Periods& periods = config.particle.periods.value();
  const Vec3 unit = periods.in_voxels ? double(grid.jagged) * grid.sides : Vec3{1 / side, 1 / side, 0};
  return {elementwise(unit, periods.first), elementwise(unit, periods.second)};
}

PeriodicCell solved_cell(const Config& config, const Grid& grid, double side) {
  PeriodicCell cell = whole_cell(config, grid, side);
  const Vec3& d = grid.sides;
  if (cell.periods() == 1) {
    const int axis = cell.axis();
    cell.voxels[axis] = whole_count(cell.measure() / d[axis]) / grid.slices[axis];
    if (cell.voxels[axis] > 0) cell.first[axis] = double(cell.voxels[axis]) * d[axis];
    return cell;
  }
  const std::optional<Rectangle> rectangle = rectangle_of(cell);
  if (!rectangle) return cell;
  const Int3 voxels{whole_count(rectangle->x / d.x) / grid.slices.x, whole_count(rectangle->y / d.y) / grid.slices.y,
                    0};
  if (rectangle->shear != 0 && (voxels.x == 0 || voxels.y == 0 || voxels.y % rectangle->parts != 0)) return cell;
  cell.voxels = voxels;
  cell.shear = voxels.y / rectangle->parts * rectangle->shear;
  cell.first = {voxels.x > 0 ? double(voxels.x) * d.x : rectangle->x, double(cell.shear) * d.y, 0};
  cell.second = {0, voxels.y > 0 ? double(voxels.y) * d.y : rectangle->y, 0};
  return cell;
}

}  // namespace aureole
