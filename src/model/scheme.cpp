#include "model/scheme.hpp"

namespace aureole {
namespace {

/// A laminate's error grows with the permittivity, and a staircase's falls.
bool is_good_conductor(Complex index) {
  const Complex eps = square(index);
  return (eps.real() < -20 && std::abs(eps) > 80) || (std::abs(eps) > 100 && index.imag() > index.real() / 2);
}

/// Small bodies resonate at these permittivities, and so do a staircase's corners.
bool is_plasmonic(Complex index) { return square(index).real() < 0 && std::norm(index) < 20; }

bool prefers_staircase(std::span<const Complex> indices) {
  const auto any = [&](auto test) { return std::ranges::any_of(indices, test); };
  if (any(is_plasmonic)) return any([](Complex m) { return is_good_conductor(m) && std::norm(m) > 160; });
  return any(is_good_conductor);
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
  const bool wants_staircase =
      asked.boundary == Boundary::automatic ? prefers_staircase(indices) : asked.boundary == Boundary::staircase;
  const bool smooth = has_surface && !wants_staircase;
  return {true, smooth, !smooth && !particle.shape.cells && std::ranges::any_of(indices, is_plasmonic)};
}

Index min_default_cells(const Discretisation& discretisation, std::span<const Complex> indices) {
  const bool metal = std::ranges::any_of(indices, [](Complex m) { return square(m).real() < 0; });
  return !discretisation.lattice ? 16 : !discretisation.smooth ? 32 : metal ? 24 : 16;
}

}  // namespace aureole
