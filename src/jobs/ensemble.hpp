#pragma once

#include "jobs/simulation.hpp"
#include "model/size_rule.hpp"
#include "model/sweep_points.hpp"

namespace aureole {

/// The mean over sizes and realizations, at each point of a sweep if there is one. The members are solved as sweeps
/// with two more variables, one sweep for each level of sizes.
class EnsembleJob {
 public:
  /// Refuses what has no mean over particles.
  explicit EnsembleJob(Config whole);

  /// The configuration without the ensemble's variables, at a typical size.
  const Config& outer() const { return outer_; }
  /// That of the most demanding member, on which the hardware and the angles are chosen.
  Config most_demanding() const;

  /// `points` is the sweep of outer(), or null.
  Dataset run(const SweepPoints* points, const Simulation& base, Observer& observer,
              CheckpointStore& checkpoints) const;

 private:
  class Members;

  /// Those that a level adds to the levels before it. Without a distribution there is one, which stands for any size.
  std::vector<double> new_radii(int level) const;
  /// With `tolerance`, sizes of little weight are refined less.
  SweepPoints members_of(int level, std::optional<double> tolerance) const;
  Dataset mean_at(Index point, int level, const Members& members, const Config& config) const;

  Config outer_;
  Index realizations_;
  std::optional<SizeRule> rule_;
};

}  // namespace aureole
