#pragma once

#include "jobs/checkpoint_store.hpp"
#include "jobs/observer.hpp"
#include "system/problem.hpp"

namespace aureole {

/// The weighted sum over the views that the configuration's Polarimetry lists, and each view's own arrays if they are
/// kept. results/polarized_views.hpp has the arrays.
Dataset run_polarimetry(Problem& problem, Observer& observer, CheckpointStore& checkpoints);

/// The arrays of one of the views that were kept, counted over all incidences.
Dataset kept_view(const Dataset& results, Index view);
/// Leaves the sum alone.
void drop_kept_views(Dataset& results);

}  // namespace aureole
