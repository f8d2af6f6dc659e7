#pragma once

#include "jobs/many_sources.hpp"

namespace aureole {

/// Adds the scalars and vectors at each place of the beam or the dipole, under names that begin with scan_. With a
/// power, a scan on a grid also finds the trap and its stiffness.
void add_scan(Problem& problem, Observer& observer, CheckpointStore& checkpoints, Dataset& results);

}  // namespace aureole
