#pragma once

#include "jobs/checkpoint_store.hpp"
#include "jobs/observer.hpp"
#include "system/problem.hpp"

namespace aureole {

/// The mean over an Alignment at every elevation, from one T-matrix. The usual scalars are the first elevation's.
Dataset run_aligned_particles(Problem& problem, Observer& observer, CheckpointStore& checkpoints);

}  // namespace aureole
