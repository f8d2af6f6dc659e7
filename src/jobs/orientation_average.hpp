#pragma once

#include "jobs/checkpoint_store.hpp"
#include "jobs/observer.hpp"
#include "system/problem.hpp"

namespace aureole {

Dataset run_orientation_average(Problem& problem, Observer& observer, CheckpointStore& checkpoints);

}  // namespace aureole
