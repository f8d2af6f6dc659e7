// Many incident fields on one matrix, for condensers and scans.
#pragma once

#include "jobs/observer.hpp"
#include "jobs/task_pool.hpp"
#include "results/observable.hpp"

namespace aureole {

/// A source in the laboratory, and its share in an incoherent sum.
struct Lighting {
  Frame frame;
  double weight = 1;
};

/// Solves in blocks where that pays, on all threads and groups of ranks, and keeps its progress for checkpoints.
class ManySources {
 public:
  /// So many lights start from their solutions at other points of a sweep, if the problem has those.
  static constexpr Index remembered_lights = 8;

  ManySources(Problem& problem, Observables observables, Observer& observer, CheckpointStore& checkpoints);

  /// The lights are taken `per_sum` at a time. For each such group this gives the weighted sum of its measurements, in
  /// the mean over the orientations of an average.
  std::vector<Dataset> measure(std::span<const Lighting> lights, Index per_sum, Polarization polarization);

  /// All that it has solved.
  const SolveReport& solves() const { return solves_; }

 private:
  std::vector<Dataset> solve(const TaskPool::Bundle& keys) const;

  Problem& problem_;
  Observables observables_;
  Observer& observer_;
  CheckpointStore& checkpoints_;
  std::vector<OrientationRule::Listed> orientations_;
  SolveReport solves_;
  std::span<const Lighting> lights_;  // of the present call of measure
  Polarization polarization_ = Polarization::y;
  double calls_ = 0;  // the second part of each key
  TaskPool pool_;
};

}  // namespace aureole
