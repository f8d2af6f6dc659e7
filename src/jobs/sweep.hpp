#pragma once

#include "jobs/simulation.hpp"
#include "model/sweep_points.hpp"

namespace aureole {

inline DatasetPack::Key key_of_point(Index point) { return {double(point), 0}; }

/// The results of the wanted points. `base` is that of the most demanding point, and says what they run on.
DatasetPack solve_points(const SweepPoints& points, const Simulation& base, Observer& observer,
                         CheckpointStore& checkpoints);

/// The same, stacked.
Dataset run_sweep(const SweepPoints& points, const Simulation& base, Observer& observer, CheckpointStore& checkpoints);

}  // namespace aureole
