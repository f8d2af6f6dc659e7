#pragma once

#include "jobs/simulation.hpp"
#include "model/sweep_points.hpp"

namespace aureole {

/// The results of all points, stacked. `base` is that of the most demanding point, and says what they run on.
Dataset run_sweep(const SweepPoints& points, const Simulation& base, Observer& observer, CheckpointStore& checkpoints);

}  // namespace aureole
