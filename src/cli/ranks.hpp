// Launchers start the ranks of one job, but also separate tasks, and the environment does not tell which.
#pragma once

#include <string>
#include <vector>

#include "parallel/communicator.hpp"

namespace aureole {

/// The processes that solve this command's problem together. The names adda and adda_ocl, and -no_mpi, work alone.
std::unique_ptr<Communicator> ranks_for(const std::vector<std::string>& words);

/// Throws unless all ranks have the same command, working folder and input files. Collective.
void require_one_problem(const std::vector<std::string>& words, Communicator& ranks);

}  // namespace aureole
