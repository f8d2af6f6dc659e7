#pragma once

#include "jobs/job.hpp"

namespace aureole {

/// A text of all the resolved inputs on which a job's saved progress depends. It is the same on any back end and number
/// of ranks. A lone solve resumes from a guess, so its solver, tolerance and outputs are left out. Collective.
std::string problem_identity(const Job& job);

/// A hash of the particle's cells and their domains. Collective.
double voxel_digest(const Particle& particle, Communicator& ranks);

}  // namespace aureole
