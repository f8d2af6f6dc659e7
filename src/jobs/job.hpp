#pragma once

#include "jobs/ensemble.hpp"
#include "jobs/simulation.hpp"
#include "model/sweep_points.hpp"

namespace aureole {

/// All that a Config asks for, as three combinators that nest: a sweep stacks its points, refinement extrapolates over
/// the grids of each, and on each grid a Simulation solves for one orientation or averages over many.
class Job {
 public:
  /// Checks everything that can be checked, and plans the first simulation.
  Job(Config config, Session& session);

  Dataset run(Observer& observer, CheckpointStore& checkpoints);

  /// Null unless it is a sweep.
  const SweepPoints* points() const { return points_ ? &*points_ : nullptr; }
  /// The job's own simulation, or that of the finest grid which refinement is sure to need. In a sweep it is that of
  /// the most demanding point.
  const std::shared_ptr<Simulation>& first() const { return first_; }

 private:
  std::optional<EnsembleJob> ensemble_;
  std::optional<SweepPoints> points_;
  std::shared_ptr<Simulation> first_;
};

/// One point of a job: the simulation itself, or the refinement that starts from it.
Dataset run_point(const std::shared_ptr<Simulation>& simulation, Observer& observer, CheckpointStore& checkpoints);

}  // namespace aureole
