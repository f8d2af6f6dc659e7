#pragma once

#include "jobs/simulation.hpp"

namespace aureole {

/// Solves on ever finer grids and extrapolates, until the results have the tolerance that the configuration names.
Dataset run_refinement(const std::shared_ptr<Simulation>& first, Observer& observer, CheckpointStore& checkpoints);

}  // namespace aureole
