#pragma once

#include "jobs/simulation.hpp"

namespace aureole {

/// Solves on ever finer grids, until the estimated errors meet the tolerance or the effort reaches its bound. `planned`
/// is on the last grid of the least ladder; see plan_ladder.
Dataset run_refinement(const std::shared_ptr<Simulation>& planned, Observer& observer, CheckpointStore& checkpoints);

}  // namespace aureole
