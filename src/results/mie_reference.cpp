#include "results/mie_reference.hpp"

#include <algorithm>

#include "physics/mie.hpp"
#include "results/observable.hpp"

namespace aureole {

Dataset mie_dataset(const Config& config, const Particle& particle) {
  const std::vector<double>& diameters = config.particle.shape.sphere_layers;
  const double outer_size = pi * particle.scale.extent / config.light.wavelength;
  std::vector<SphereLayer> layers;
  for (std::size_t i = diameters.size(); i-- > 0;) {
    if (diameters[i] > 0) layers.push_back({outer_size * diameters[i], particle.indices[i].x});
  }
  std::ranges::stable_sort(layers, {}, &SphereLayer::size_parameter);  // a coating is the last domain
  const MieEfficiencies exact = mie_efficiencies(layers);
  Dataset results;
  results.set({"Qext.Mie", "1", "Extinction efficiency by Mie theory", Rule::per_grid}, exact.extinction);
  results.set({"Qabs.Mie", "1", "Absorption efficiency by Mie theory", Rule::per_grid}, exact.absorption);
  return results;
}

extern const Observable mie_reference{
    .is_wanted = [](const Config& config) { return config.wanted.mie; },
    .describe = [](const Problem& problem) { return mie_dataset(problem.config, problem.particle); },
    .is_sampled_from_far_field = true};

}  // namespace aureole
