#pragma once

#include "jobs/checkpoint_store.hpp"
#include "jobs/observer.hpp"
#include "system/problem.hpp"

namespace aureole {

struct AverageLadder;

/// `ladder` is null unless the grid is one of a refinement. If it is, the results may have errors of their own.
Dataset run_orientation_average(Problem& problem, const AverageLadder* ladder, Observer& observer,
                                CheckpointStore& checkpoints);

}  // namespace aureole
