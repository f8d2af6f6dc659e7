#pragma once

#include "jobs/many_sources.hpp"

namespace aureole {

/// The mean over plane waves from a condenser's directions, which do not interfere.
Dataset run_condenser(Problem& problem, Observer& observer, CheckpointStore& checkpoints);

}  // namespace aureole
