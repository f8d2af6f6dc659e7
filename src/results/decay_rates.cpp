// How the particle changes the rate at which a point dipole gives up its energy.
#include "results/adjoint.hpp"
#include "results/observable.hpp"
#include "system/energy_balance.hpp"

namespace aureole {
namespace {

Dataset measure_decay(const Solution& solution) {
  const DecayRates rates = energy_balance(solution).decay.value();
  Dataset results;
  const auto add = [&](const std::string& name, const std::string& meaning, double rate) {
    results.set({"decay_" + name, "1", meaning + ", over the free dipole's", Rule::additive, Goal::local}, rate);
  };
  add("total", "Total decay rate", rates.total);
  add("radiative", "Decay rate less the particle's absorption", rates.total - rates.nonradiative);
  add("nonradiative", "Rate of absorption in the particle", rates.nonradiative);
  if (rates.surface) add("surface", "Decay rate over the bare substrate", *rates.surface);
  return results;
}

void adjoint_of_decay(Adjoint& adjoint) {
  const double radiative = adjoint.weight("decay_radiative"), per_work = rate_per_work(adjoint.problem);
  adjoint.incident += Complex{0, -per_work * (adjoint.weight("decay_total") + radiative)};
  adjoint.dissipation += per_work * (adjoint.weight("decay_nonradiative") - radiative);
  adjoint.weight("decay_surface");  // it owes nothing to the particle
}

}  // namespace

extern const Observable decay_rates{
    .is_wanted = [](const Config& config) { return config.light.beam.kind == BeamKind::dipole; },
    .measure = measure_decay,
    .adjoint = adjoint_of_decay};

}  // namespace aureole
