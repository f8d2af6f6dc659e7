#pragma once

#include "results/dataset.hpp"
#include "system/problem.hpp"

namespace aureole {

/// What an orientation average takes the mean of. Each sample is already the mean over a turn about the beam.
class OrientationSampler {
 public:
  virtual ~OrientationSampler() = default;
  /// All samples have one layout, whose first number is Cext. Their fields are solved for `width` at a time.
  virtual std::vector<Dataset> sample(std::span<const Orientation> orientations, Index width) const = 0;
  /// About how much memory one sample takes.
  virtual double sample_bytes() const = 0;
  /// How many fields it would solve for together, out of this many orientations. Collective.
  virtual Index width(Index /*orientations*/) const { return 1; }
};

/// The weight of each node in the last stage's mean.
inline Values weights_of(const AngleRule& rule) {
  const auto unit_vector = [&](Index node) {
    Values unit(rule.nodes());
    unit[node] = 1;
    return unit;
  };
  return complete_mean(rule, unit_vector).mean();
}

/// Whether turning the particle about the laboratory's z axis is the same as turning the polarization back.
inline bool light_is_on_axis(const Problem& problem) {
  const Vec3& centre = problem.plan.laboratory.centre;
  return problem.config.light.beam.kind == BeamKind::plane || (centre.x == 0 && centre.y == 0);
}

}  // namespace aureole
