// The electric and magnetic multipoles' parts of Csca, about the centre of the box. They are exact at any size, since
// the far field itself is projected on the vector harmonics.
#include "physics/gauss_rule.hpp"
#include "physics/spherical_waves.hpp"
#include "results/observable.hpp"

namespace aureole {
namespace {

Dataset measure_multipoles(const Solution& solution) {
  const Problem& problem = solution.problem;
  const FarField& far = problem.far_field;
  const SphericalWaves waves(problem.config.wanted.multipoles.value());
  constexpr double digits = 8;  // so that strong multipoles leave weak ones alone
  const SphereNodes sphere = sphere_rule(waves.degree() + far.degree(digits) + 2);
  std::vector<Complex> coefficients(waves.count());
  SphericalWaves::Harmonics harmonics;
  for (std::size_t node = 0; const CVec3& f : far.amplitudes(solution.dipoles(), sphere.directions)) {
    waves.evaluate(sphere.directions[node], harmonics);
    const CVec3 weighted = sphere.weights[node++] * f;
    const Complex polar = dot(weighted, harmonics.polar), azimuthal = dot(weighted, harmonics.azimuthal);
    for (Index j = 0; j < waves.count(); ++j)
      coefficients[j] += polar * harmonics.of_mode(j).real() + azimuthal * harmonics.of_mode(j).imag();
  }
  std::vector<std::array<double, 2>> powers(waves.degree());
  for (Index j = 0; j < waves.count(); ++j) {
    const Mode mode = SphericalWaves::mode(j);
    powers[mode.l - 1][mode.electric ? 0 : 1] += std::norm(coefficients[j]);
  }
  Dataset results;
  for (int l = 1; l <= waves.degree(); ++l) {
    for (const int kind : {0, 1}) {
      results.set({fmt::format("Csca_{}{}", kind == 0 ? 'E' : 'M', l), "um^2",
                   fmt::format("Scattering by the {} multipoles of degree {}", kind == 0 ? "electric" : "magnetic", l),
                   Rule::additive, Goal::local},
                  square(problem.particle.scale.side / far.k) * powers[l - 1][kind]);
    }
  }
  return results;
}

}  // namespace

extern const Observable multipole_parts{
    .is_wanted = [](const Config& config) { return config.wanted.multipoles.has_value(); },
    .measure = measure_multipoles,
    .is_sum_over_waves = true};

}  // namespace aureole
