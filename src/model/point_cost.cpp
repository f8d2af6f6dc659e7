#include "model/point_cost.hpp"

#include <algorithm>

namespace aureole {

double point_cost(const Config& config) {
  const ParticleConfig& particle = config.particle;
  const GridRequest& grid = particle.grid;
  const double diameter = grid.size.value_or(particle.shape.own_size.value_or(config.light.wavelength));
  const double x = 2 * pi * grid.equivalent_radius.value_or(diameter / 2) / config.light.wavelength;

  // Iterations go about as the square of a dielectric's phase shift, or as a metal's quality factor.
  constexpr double highest_quality = 15, easiest = 2;
  double hardest = 0, densest = 1;
  for (const Complex m : particle.indices) {
    const double quality = std::min(highest_quality, std::norm(m) / std::abs(square(m).imag()));
    hardest = std::max(hardest, square(m).real() < 0 ? quality : square(x * std::abs(m - 1.0)));
    densest = std::max(densest, m.real());
  }
  // A refined point has some six voxels in a wavelength. Other points share their grid.
  constexpr double fewest_cells = 12, usual_cells = 32;
  const bool is_refined = config.refinement || (config.refines_by_default && !config.follows_adda);
  double cells = is_refined && !particle.shape.cells ? fewest_cells + 2 * densest * x : usual_cells;
  if (grid.cells.x > 0) cells = double(grid.cells.x);
  const double solves = config.light.average ? 2 * square(x + 3) : 1;  // for the spherical waves
  return cube(cells) * solves * (easiest + hardest);
}

}  // namespace aureole
