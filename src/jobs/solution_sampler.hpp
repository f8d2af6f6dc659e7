#pragma once

#include "jobs/orientation_sampler.hpp"
#include "results/observable.hpp"

namespace aureole {

/// Averages any observables, by measuring them on a solution for each orientation, turn and polarization.
class SolutionSampler final : public OrientationSampler {
 public:
  /// Gives further arrays from the solutions of all polarizations, and what was measured on them.
  using Extra = std::function<Dataset(const std::deque<Solution>&, const Dataset&, const Orientation&)>;

  SolutionSampler(Problem& problem, Observables observables, const AngleRule& alpha, Extra extra = {});

  std::vector<Dataset> sample(std::span<const Orientation> orientations, Index width) const override;
  double sample_bytes() const override;

 private:
  Dataset mean_over_turns(const Orientation& orientation) const;

  Problem& problem_;
  Observables observables_;
  AngleRule alpha_;
  Extra extra_;
};

}  // namespace aureole
