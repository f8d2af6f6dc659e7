#include "sim/scheme.hpp"

namespace aureole {
namespace {

/// The laminate has resonances of its own, which for a good conductor cost more than the staircase does.
bool is_good_conductor(Complex index) {
  return square(index).real() < -20 || (std::norm(index) > 100 && index.imag() > index.real() / 2);
}

}  // namespace

bool is_high_contrast(Complex index) { return std::abs(square(index) - 1.0) >= 3 || square(index).real() < 0; }

std::string Discretisation::description() const {
  if (!lattice) return "classic";
  return std::string("accurate (lattice interaction, ") + (smooth ? "smooth" : "staircase") + " boundary)";
}

Discretisation choose_discretisation(const Config& config, std::span<const Complex> indices) {
  const FormulationConfig& asked = config.formulation;
  const ParticleConfig& particle = config.particle;
  const bool follows_adda = asked.polarizability || asked.interaction || particle.grid.voxel_ratios ||
                            particle.anisotropic || !config.light.beam.files.empty() ||
                            !config.solver.initial_files.empty();
  const bool automatic = !follows_adda && std::ranges::any_of(indices, is_high_contrast);
  if (asked.scheme == Scheme::classic || (asked.scheme == Scheme::automatic && !automatic)) return {};
  const bool has_surface = !particle.shape.cells && !particle.granules && particle.grid.jagged == 1;
  return {true, has_surface && asked.smooth_boundary.value_or(std::ranges::none_of(indices, is_good_conductor))};
}

Index least_default_cells(const Discretisation& discretisation, std::span<const Complex> indices) {
  const bool metal = std::ranges::any_of(indices, [](Complex m) { return square(m).real() < 0; });
  return !discretisation.lattice ? 16 : !discretisation.smooth ? 32 : metal ? 24 : 16;
}

}  // namespace aureole
