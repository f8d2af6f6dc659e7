// The light that a lens gathers.
#include <numeric>

#include "model/instruments.hpp"
#include "results/adjoint.hpp"
#include "results/laboratory.hpp"
#include "results/observable.hpp"

namespace aureole {
namespace {

SphereNodes directions_into_lens(const Problem& problem, const LaboratoryView& view) {
  const CollectingLens& lens = problem.config.wanted.lens.value();
  const Reach sources = view.reach();
  std::vector<DirectionRing> rings = direction_rings(problem.background->stack(), problem.particle.lattice.k,
                                                     cone_of(problem.config.light, lens.axis, lens.aperture),
                                                     {2 * sources.lateral, 2 * sources.vertical});
  // A tilted lens sees nothing of the part of its cone that an absorbing substrate hides.
  if (!is_clear(problem.background->index_towards({0, 0, -1})))
    std::erase_if(rings, [](const DirectionRing& ring) { return ring.cosine < 0; });
  return nodes_of(rings);
}

Dataset measure_collection(const Solution& solution) {
  const LaboratoryView view(solution);
  const SphereNodes nodes = directions_into_lens(solution.problem, view);
  const auto power = [&](bool total) {
    const std::vector<double> intensity = view.intensities(nodes.directions, total);
    return std::inner_product(intensity.begin(), intensity.end(), nodes.weights.begin(), 0.0);
  };
  Dataset results;
  results.set({"Ccollect", "um^2", "Scattering into the collecting lens", Rule::additive, Goal::cross_section},
              power(false));
  if (solution.light->emitter()) {
    results.set({"decay_collected", "1", "Rate of emission into the lens, over the free dipole's decay rate",
                 Rule::additive, Goal::local},
                power(true) / view.free_power());
  }
  return results;
}

void adjoint_of_collection(Adjoint& adjoint) {
  const LaboratoryView view(adjoint.solution);
  const auto add = [&](double weight, bool total) {
    if (weight == 0) return;
    SphereNodes nodes = directions_into_lens(adjoint.problem, view);
    for (double& each : nodes.weights) each *= weight;
    view.add_intensities(adjoint, std::move(nodes), total);
  };
  add(adjoint.weight("Ccollect"), false);
  add(adjoint.weight("decay_collected") / view.free_power(), true);
}

}  // namespace

extern const Observable collected_light{
    .is_wanted = [](const Config& config) { return config.wanted.lens.has_value(); },
    .measure = measure_collection,
    .adjoint = adjoint_of_collection,
    .resolves_azimuth = true};

}  // namespace aureole
