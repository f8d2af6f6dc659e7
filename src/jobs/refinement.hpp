#pragma once

#include "jobs/simulation.hpp"

namespace aureole {

/// Solves on a ladder of grids that starts around the simulation's own, and extrapolates cross sections and Mueller
/// matrices to zero voxel size, each number with its error. It stops at the tolerance, or before running out of memory.
Result run_refinement(const Simulation& base, Observer& observer);

}  // namespace aureole
