#pragma once

#include "jobs/simulation.hpp"

namespace aureole {

/// Solves every point of the sweep of which `base` is the most demanding, on its grid.
Result run_sweep(const Simulation& base, Observer& observer, CheckpointStore& checkpoints);

}  // namespace aureole
