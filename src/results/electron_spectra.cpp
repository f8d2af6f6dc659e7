// The probabilities that an electron loses the photon's energy, and that a photon is emitted.
#include "results/cross_sections.hpp"
#include "results/observable.hpp"

namespace aureole {
namespace {

Dataset measure_electron(const Solution& solution) {
  constexpr double fine_structure = 1 / 137.035999, photon_energy_times_um = 1.239841984;
  // The wavelength is that in the host, which brings the factor 1/n that a host needs.
  const double per_cross_section =
      fine_structure * solution.problem.config.light.wavelength / (4 * square(pi) * photon_energy_times_um);
  const CrossSections sections = cross_sections_of(solution);
  Dataset results;
  results.set({"EELS", "1/eV", "Probability of energy loss", Rule::additive, Goal::cross_section},
              per_cross_section * sections.extinction);
  results.set({"CL", "1/eV", "Probability of emitting a photon", Rule::additive, Goal::local},
              per_cross_section * sections.scattering);
  return results;
}

}  // namespace

extern const Observable electron_spectra{
    .is_wanted = [](const Config& config) { return config.light.beam.kind == BeamKind::electron; },
    .measure = measure_electron};

}  // namespace aureole
