// What mpirun, srun and their like tell a process through its environment.
#pragma once

#include <memory>
#include <optional>

#include "parallel/communicator.hpp"

namespace aureole {

/// How many tasks the launcher started, if one did and it says so.
std::optional<Index> launched_tasks();

/// The MPI job, if a launcher offers one that may have several ranks; else the lone process.
std::unique_ptr<Communicator> join_job();

/// The most threads that a batch system, or the user's setting for all threaded programs, allows to each of the ranks
/// on this node. Without binding, a scheduler has no other way to say so.
int allotted_cores(int ranks_on_node);

}  // namespace aureole
