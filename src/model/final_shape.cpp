#include "model/final_shape.hpp"

#include <utility>

#include "model/particle.hpp"
#include "shapes/axes.hpp"
#include "shapes/compose.hpp"
#include "shapes/probing.hpp"

namespace aureole {
namespace {

/// A body that was made from `source`, with all that `source` says of itself but its geometry.
Shape derived_from(const Shape& source, Shape body, const std::string& step) {
  body.name = source.name;
  body.arguments = source.arguments;
  body.warnings = source.warnings;
  body.seed = source.seed;
  body.was_cells = body.was_cells || source.was_cells;
  body.domain_materials = source.domain_materials;
  body.derivation = source.derivation + (source.derivation.empty() ? "" : "; ") + step;
  return body;
}

/// Where the size follows from the grid, it is that which the body would have as it is.
void fix_size(Config& config) {
  GridRequest& request = config.particle.grid;
  if (request.size || request.equivalent_radius || config.particle.shape.own_size) return;
  const Grid grid = choose_grid(config);
  request.size = nominal_extent(config, grid);
  request.cells.x = cells_across(grid);
  request.voxels_per_wavelength.reset();
}

/// `body` is in the lengths of the shape that it replaces. The voxels keep about their size.
void replace_shape(ParticleConfig& particle, Shape body) {
  const double widening = body.own_size.value();
  const std::optional<double> size = particle.shape.own_size;
  body.centre = size ? to_common(particle.shape, body.centre) : Vec3{};
  body.own_size = size.transform([&](double old) { return widening * old; });
  particle.shape = std::move(body);
  GridRequest& grid = particle.grid;
  if (grid.size) *grid.size *= widening;
  constexpr double rounding = 1e-6;
  if (grid.cells.y == 0) grid.cells.x = Index(std::ceil(widening * double(grid.cells.x) - rounding));
}

Shape in_own_lengths(Shape shape) {
  shape.own_size = 1;
  shape.centre = {};
  return shape;
}

Shape turned_body(const Shape& shape, const Orientation& angles) {
  if (!std::isfinite(angles.alpha + angles.beta + angles.gamma)) throw Error("-rotate: the angles must be finite");
  if (shape.cells) throw Error("-rotate cannot be used with a list of voxels");
  Shape body = turned(in_own_lengths(shape), euler_axes(angles.alpha, angles.beta, angles.gamma));
  body.symmetry = find_symmetry(body);
  return derived_from(shape, std::move(body),
                      fmt::format("turned by {} {} {}", angles.alpha, angles.beta, angles.gamma));
}

}  // namespace

Shape ShapeMemo::get(const std::string& key, const std::function<Shape()>& make) {
  constexpr std::size_t capacity = 32;
  const std::scoped_lock lock(mutex_);
  if (const auto found = shapes_.find(key); found != shapes_.end()) return found->second;
  if (shapes_.size() == capacity) shapes_.clear();
  return shapes_.emplace(key, make()).first->second;
}

Config settle_shape(Config config, ShapeMemo& memo, Index family) {
  ParticleConfig& particle = config.particle;
  // A step's result depends on the family, and on the steps before it.
  const auto step = [&](std::string_view name, const std::function<Shape()>& make) {
    return memo.get(fmt::format("{} {} {}", family, particle.shape.derivation, name), make);
  };
  if (const auto angles = std::exchange(particle.rotation, {}); angles && *angles != Orientation{}) {
    fix_size(config);
    replace_shape(particle, step("turn", [&] { return turned_body(particle.shape, *angles); }));
  }
  return config;
}

}  // namespace aureole
