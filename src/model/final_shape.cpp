#include "model/final_shape.hpp"

#include <utility>

#include "model/particle.hpp"
#include "shapes/axes.hpp"
#include "shapes/cell_bodies.hpp"
#include "shapes/compose.hpp"
#include "shapes/offsets.hpp"
#include "shapes/probing.hpp"
#include "shapes/random_shape.hpp"

namespace aureole {
namespace {

/// Whether its cells stand for a smooth body. The corners of a metal's staircase have resonances of their own.
bool wants_smooth_cells(const Config& config) {
  const ParticleConfig& particle = config.particle;
  const Boundary asked = config.formulation.boundary;
  if (particle.shape.cells.value().extent.x == 0 || particle.granules || particle.periods) return false;
  if (asked != Boundary::automatic) return asked != Boundary::staircase;
  if (!can_smooth_cells(particle.shape) || std::ranges::none_of(particle.used_indices(), is_metal)) return false;
  Config as_body = config;
  as_body.particle.shape.cells.reset();
  as_body.particle.grid.jagged = 1;
  return discretisation_of(as_body).smooth;
}

/// Takes a configuration through the steps. Each makes a body in the lengths of the shape that it replaces.
class ShapeSettler {
 public:
  ShapeSettler(Config& config, ShapeMemo& memo, Index family)
      : config_(config), shape_(config.particle.shape), grid_(config.particle.grid), memo_(memo), family_(family) {}

  void run() {
    ParticleConfig& particle = config_.particle;
    if (particle.rotation == Orientation{}) particle.rotation.reset();
    if (shape_.draw) {
      const std::uint64_t seed = particle.seed.value_or(default_shape_seed);
      shape_ = remembered(fmt::format("seed {}", seed), [&] { return drawn(shape_, seed); });
    }
    if (shape_.name == "scene" && !particle.anisotropic && !shape_.domain_materials.empty()) unite_domains();
    if (shape_.cells) settle_cells();
    if (config_.light.gap && (shape_.was_cells || shape_.name == "fractions"))
      replace("in a box that fits it", [](const Shape& shape) { return tightened(shape); });
    if (particle.coating) coat(*particle.coating);
    if (particle.rotation) turn([](const Shape& shape, const Axes& axes) { return turned(shape, axes); });
  }

 private:
  /// A step's result depends on the family, and on the steps before it.
  Shape remembered(const std::string& step, const std::function<Shape()>& make) {
    return memo_.get(fmt::format("{}; {}; {}", family_, shape_.derivation, step), make);
  }

  /// Where the size follows from the grid, it is that which the body has now.
  void fix_size() {
    if (grid_.size || grid_.equivalent_radius || shape_.own_size) return;
    const Grid grid = choose_grid(config_);
    grid_.size = nominal_extent(config_, grid);
    if (!shape_.cells) grid_.cells.x = std::max(grid_.cells.x, cells_across(grid));
    grid_.voxels_per_wavelength.reset();
  }

  /// The voxels keep about their size.
  void replace(const std::string& step, const std::function<Shape(const Shape&)>& make) {
    Shape body = remembered(step, [&] {
      Shape made = make(in_own_lengths(shape_));
      const Symmetry& known = made.symmetry;
      if (!made.cells && !known.mirror_x && !known.mirror_y && !known.mirror_z) made.symmetry = find_symmetry(made);
      return made;
    });
    const double widening = body.own_size.value();
    if (widening != 1 && !body.cells) fix_size();
    body.centre = shape_.own_size ? to_common(shape_, body.centre) : Vec3{};
    body.own_size = shape_.own_size.transform([&](double size) { return widening * size; });
    body.name = shape_.name;
    body.arguments = shape_.arguments;
    body.warnings = shape_.warnings;
    body.seed = shape_.seed;
    body.was_cells = !body.cells && (shape_.was_cells || shape_.cells);
    body.domain_materials = shape_.domain_materials;
    body.derivation = shape_.derivation + (shape_.derivation.empty() ? "" : "; ") + step;
    shape_ = std::move(body);
    if (grid_.size) *grid_.size *= widening;
    constexpr double rounding = 1e-6;
    if (grid_.cells.y == 0) grid_.cells.x = Index(std::ceil(widening * double(grid_.cells.x) - rounding));
  }

  /// Bodies of one isotropic material are one domain, however they are turned.
  void unite_domains() {
    shape_ = remembered("united", [&] {
      std::vector<int> numbers;
      numbers.reserve(shape_.domain_materials.size());
      for (const AxisMaterials& materials : shape_.domain_materials) numbers.push_back(materials[0] + 1);
      Shape united = renumbered(shape_, numbers, std::ranges::max(numbers));
      united.domain_materials.clear();
      united.symmetry = find_symmetry(united);
      return united;
    });
  }

  /// The box that -grid may have widened. The next shape has it as its own.
  Int3 take_cell_box() {
    const Int3 box = choose_grid(shape_, grid_, {1, 1}).cells();
    grid_.cells = {};
    return {box.x / grid_.jagged, box.y / grid_.jagged, box.z / grid_.jagged};
  }

  void settle_cells() {
    const ParticleConfig& particle = config_.particle;
    if (shape_.cells->extent.x == 0) {
      if (particle.rotation || particle.coating)
        throw Error("-rotate and -coat cannot be used with -shape line, which has no thickness");
      return;
    }
    const bool is_smooth = wants_smooth_cells(config_);
    if (particle.rotation && keeps_lattice(rotation_axes()) && !grid_.voxel_ratios && !particle.coating) {
      const Int3 box = take_cell_box();
      turn([&](const Shape& shape, const Axes& axes) { return turned_cells(shape, box, axes); });
    }
    if (config_.light.gap) {
      const Int3 box = take_cell_box();
      replace("without empty layers", [&](const Shape& shape) { return trimmed_cells(shape, box); });
    }
    if (!is_smooth && !particle.rotation && !particle.coating) return;
    const Int3 box = take_cell_box();
    const Vec3 sides = grid_.voxel_ratios.value_or(Vec3{1, 1, 1});
    replace(is_smooth ? "with a smooth surface" : "made of blocks", [&](const Shape& shape) {
      return cell_body(shape, box, sides, is_smooth ? CellSurface::smooth : CellSurface::blocks);
    });
    grid_.cells.x = box.x * std::exchange(grid_.jagged, 1);
  }

  void coat(Coating coating) {
    const bool by_fraction = coating.measure == Coating::Measure::fraction;
    if (!(coating.amount >= 0 && coating.amount < (by_fraction ? 1 : std::numeric_limits<double>::infinity())))
      throw Error("-coat: a thickness must not be negative, and a fraction must be from 0 to below 1");
    if (grid_.equivalent_radius && !grid_.size) {
      const auto measured = [&] { return Shape{.volume = volume_of(shape_)}; };
      grid_.size = *grid_.equivalent_radius * std::cbrt(4 * pi / (3 * remembered("volume", measured).volume.value()));
      grid_.equivalent_radius.reset();
    }
    fix_size();
    const double amount = coating.amount / (by_fraction ? 1 : grid_.size.value_or(shape_.own_size.value_or(1)));
    const int material = config_.particle.materials() - (config_.particle.granules ? 1 : 0);
    replace(fmt::format("coated, by {:.12g} of {}", amount, by_fraction ? "the whole volume" : "its size along x"),
            [&](const Shape& shape) {
              return with_coating(shape, by_fraction && amount > 0 ? thickness_for_fraction(shape, amount) : amount);
            });
    if (!shape_.domain_materials.empty()) shape_.domain_materials.push_back({material, material, material});
    config_.particle.coating.reset();
  }

  Axes rotation_axes() const {
    const auto [alpha, beta, gamma] = config_.particle.rotation.value();
    if (!std::isfinite(alpha + beta + gamma)) throw Error("-rotate: the angles must be finite");
    return euler_axes(alpha, beta, gamma);
  }

  void turn(const std::function<Shape(const Shape&, const Axes&)>& make) {
    const Axes axes = rotation_axes();
    const auto [alpha, beta, gamma] = std::exchange(config_.particle.rotation, {}).value();
    replace(fmt::format("turned by {} {} {}", alpha, beta, gamma),
            [&](const Shape& shape) { return make(shape, axes); });
  }

  Config& config_;
  Shape& shape_;
  GridRequest& grid_;
  ShapeMemo& memo_;
  Index family_;
};

/// All positions are from the centre of the box, which a scene's author may not expect.
void warn_of_origin(Config& config) {
  Shape& shape = config.particle.shape;
  const bool names_places = config.light.centre || config.light.beam.centre || !config.wanted.near_field.points.empty();
  constexpr double negligible = 1e-4;
  if (shape.name != "scene" || !names_places || length(shape.centre) < negligible * shape.own_size.value_or(1)) return;
  shape.warnings.push_back(
      fmt::format("the places of -near_field and -beam_center count from the centre of the scene's box, which is at "
                  "({:g}, {:g}, {:g})",
                  shape.centre.x, shape.centre.y, shape.centre.z));
}

}  // namespace

Config settle_shape(Config config, ShapeMemo& memo, Index family) {
  ShapeSettler(config, memo, family).run();
  warn_of_origin(config);
  return config;
}

}  // namespace aureole
