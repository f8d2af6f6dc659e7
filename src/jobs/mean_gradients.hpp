#pragma once

#include "jobs/checkpoint_store.hpp"
#include "jobs/observer.hpp"
#include "system/problem.hpp"

namespace aureole {

/// Adds the gradients of an average's results, as means over solves for each orientation.
void add_mean_gradients(Problem& problem, Observer& observer, CheckpointStore& checkpoints, Dataset& results);

}  // namespace aureole
