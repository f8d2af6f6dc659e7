#include "parallel/launcher.hpp"

#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <limits>

#include "core/module.hpp"
#include "core/text.hpp"

namespace aureole {
namespace {

/// The positive number in the first of these variables that has one. Of a list such as "4,2" the first counts.
std::optional<Index> first_count(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    const char* value = std::getenv(variable);
    if (value == nullptr) continue;
    const std::string_view text = value;
    if (const auto count = parse_integer(text.substr(0, text.find(','))); count && *count > 0) return count;
  }
  return std::nullopt;
}

/// How many cores a process may run on; 0 stands for this one.
int cores_of(pid_t process) {
  cpu_set_t mask{};
  sched_getaffinity(process, sizeof mask, &mask);
  return CPU_COUNT(&mask);
}

}  // namespace

std::optional<Index> launched_tasks() {
  // Slurm's comes last: under mpirun it counts the daemons that srun started, one for each node.
  return first_count({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
}

std::unique_ptr<Communicator> join_job() {
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  const bool offered = std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"}, is_set);
  if (!offered) return std::make_unique<Communicator>();
  if (launched_tasks() == 1)
    return std::make_unique<Communicator>(NodeShare{.idle_cores = std::max(0, cores_of(getppid()) - cores_of(0))});
  // Global, because MPI's own plug-ins look up the symbols of the library that loads them.
  return std::unique_ptr<Communicator>(reinterpret_cast<Communicator* (*)()>(module_entry("mpi", Symbols::global))());
}

int allotted_cores(int ranks_on_node) {
  constexpr Index any = std::numeric_limits<int>::max();
  const Index for_task = first_count({"OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK"}).value_or(any);
  // Those of Slurm, Torque, Grid Engine and LSF.
  const Index for_node = first_count({"SLURM_CPUS_ON_NODE", "PBS_NUM_PPN", "NSLOTS", "LSB_DJOB_NUMPROC"}).value_or(any);
  return int(std::clamp<Index>(std::min(for_task, for_node / ranks_on_node), 1, any));
}

}  // namespace aureole
