#include "results/electron_spectra.hpp"

namespace aureole {

Dataset electron_probabilities(const CrossSections& sections, const Config& config) {
  constexpr double fine_structure = 1 / 137.035999, photon_energy_times_um = 1.239841984;
  // The wavelength is that in the host, which brings the factor 1/n that a host needs.
  const double per_cross_section = fine_structure * config.light.wavelength / (4 * square(pi) * photon_energy_times_um);
  Dataset results;
  results.set({"EELS", "1/eV", "Probability of energy loss", Rule::additive, Goal::cross_section},
              per_cross_section * sections.extinction);
  results.set({"CL", "1/eV", "Probability of emitting a photon", Rule::additive, Goal::local},
              per_cross_section * sections.scattering);
  return results;
}

extern const Observable electron_spectra{
    .is_wanted = [](const Config& config) { return config.light.beam.kind == BeamKind::electron; },
    .measure =
        [](const Solution& solution) {
          return electron_probabilities(cross_sections_of(solution), solution.problem.config);
        }};

}  // namespace aureole
