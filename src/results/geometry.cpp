// Projected area and greatest dimension.
#include "model/spin.hpp"
#include "results/observable.hpp"
#include "shapes/outline.hpp"

namespace aureole {
namespace {

/// A surface is looked for at least as finely as the run resolves it.
BodyOutline outline_of(const Shape& shape, const Grid& grid) {
  if (shape.cells) {
    const Int3 cells{grid.box.x / grid.jagged, grid.box.y / grid.jagged, grid.box.z / grid.jagged};
    return {shape, cells, 1 / grid.sides.x * grid.sides};
  }
  constexpr double fewest_across = 32;
  const double longest = std::max({shape.extent.x, shape.extent.y, shape.extent.z});
  Int3 cells;
  Vec3 spacings;
  for (int axis = 0; axis < 3; ++axis) {
    const double spacing = std::min(longest / fewest_across, grid.sides[axis] / grid.sides.x / grid.span());
    cells[axis] = std::max<Index>(1, Index(std::ceil(shape.extent[axis] / spacing)));
    spacings[axis] = spacing;
  }
  return {shape, cells, spacings};
}

/// The mean over a spin, at the tilt about which the others spread.
double vertical_shadow(const BodyOutline& outline, const Spin& spin) {
  const int turns = spin.tilt == 0 ? 1 : 17;  // which share no factor with a crystal's faces
  double mean = 0;
  for (int turn = 0; turn < turns; ++turn)
    mean += outline.projected_area(frame_about(spin.axis, spin.tilt * degree, 2 * pi * turn / turns).direction) / turns;
  return mean;
}

Dataset describe_geometry(const Problem& problem) {
  const Particle& particle = problem.particle;
  const Shape& shape = problem.config.particle.shape;
  const BodyOutline outline = outline_of(shape, particle.grid);
  const double unit =
      shape.cells ? particle.scale.side * particle.grid.sides.x * double(particle.grid.jagged) : particle.scale.extent;
  Dataset results;
  const auto add = [&](const char* name, const char* units, const char* meaning, double value) {
    results.set({name, units, meaning}, value);
  };
  add("volume", "um^3", "Volume", 4 * pi / 3 * cube(particle.equivalent_radius()));
  if (!problem.config.light.average) {
    add("projected_area", "um^2", "Area of the shadow along the beam",
        square(unit) * outline.projected_area(problem.plan.frame.direction));
  }
  if (problem.config.is_aligned()) {
    add("vertical_projected_area", "um^2", "Area of the shadow in vertical light",
        square(unit) * vertical_shadow(outline, spin_of(problem.config, particle, problem.context.ranks)));
  }
  add("mean_projected_area", "um^2", "Area of the shadow in random orientation",
      square(unit) * outline.mean_projected_area());
  add("max_dimension", "um", "Greatest distance between two points", unit * outline.greatest_dimension());
  return results;
}

}  // namespace

extern const Observable body_geometry{.is_wanted = [](const Config& config) { return config.wanted.geometry; },
                                      .describe = describe_geometry,
                                      .is_sampled_from_far_field = true};

}  // namespace aureole
