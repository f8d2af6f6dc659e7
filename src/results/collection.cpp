// The light that a lens gathers.
#include <numeric>

#include "model/instruments.hpp"
#include "results/laboratory.hpp"
#include "results/observable.hpp"

namespace aureole {
namespace {

Dataset measure_collection(const Solution& solution) {
  const Problem& problem = solution.problem;
  const CollectingLens& lens = problem.config.wanted.lens.value();
  const LaboratoryView view(solution);
  const Reach sources = view.reach();
  std::vector<DirectionRing> rings = direction_rings(problem.background->stack(), problem.particle.lattice.k,
                                                     cone_of(problem.config.light, lens.axis, lens.aperture),
                                                     {2 * sources.lateral, 2 * sources.vertical});
  // A tilted lens sees nothing of the part of its cone that an absorbing substrate hides.
  if (!is_clear(problem.background->index_towards({0, 0, -1})))
    std::erase_if(rings, [](const DirectionRing& ring) { return ring.cosine < 0; });
  const SphereNodes nodes = nodes_of(rings);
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

}  // namespace

extern const Observable collected_light{
    .is_wanted = [](const Config& config) { return config.wanted.lens.has_value(); },
    .measure = measure_collection,
    .resolves_azimuth = true};

}  // namespace aureole
