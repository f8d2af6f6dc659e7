#pragma once

#include "jobs/checkpoint_store.hpp"
#include "jobs/observer.hpp"
#include "system/problem.hpp"

namespace aureole {

Dataset run_fixed_orientation(Problem& problem, Observer& observer, CheckpointStore& checkpoints);

}  // namespace aureole
