#pragma once

#include "jobs/checkpoint_store.hpp"
#include "jobs/observer.hpp"
#include "jobs/session.hpp"

namespace aureole {

struct AverageLadder;

/// One problem on one grid, in one orientation or averaged over many. It neither prints nor writes.
class Simulation {
 public:
  /// Checks everything that can be checked, makes the particle and reads the field files, but allocates nothing large.
  /// The configuration must have its dispersion resolved.
  Simulation(Config config, Session& session);

  /// `ladder` is for an average on one of the grids of a refinement.
  Dataset run(Observer& observer, CheckpointStore& checkpoints, const AverageLadder* ladder = nullptr);

  /// Those of the plan's warnings that are about the options, whatever their numbers.
  const std::vector<std::string>& job_warnings() const { return warnings_; }
  /// Puts a point's or a grid's warnings into its results, except those that the job has already given.
  void add_new_warnings(const std::vector<std::string>& warnings, Dataset& results) const;
  Session& session() const { return session_; }
  const Config& config() const { return config_; }
  const Plan& plan() const { return plan_; }
  const MemoryEstimate& memory() const { return memory_; }
  const Hardware& hardware() const { return hardware_; }
  const Context& context() const { return context_; }
  /// Those of the job, or those that a prognosis was asked about.
  int planned_ranks() const { return config_.prognosis_ranks.value_or(context_.ranks.size()); }

  /// The memory that every rank may still take, on its host or its device, beyond the estimate.
  double spare_bytes() const;

 private:
  /// The session's cache for this grid, less what does not suit this simulation.
  GridCache& suitable_cache();
  Particle particle_on_grid();
  void require_memory(double bytes, std::string_view bound) const;

  Session& session_;
  Config config_;
  std::vector<std::string> warnings_;
  Grid grid_;
  std::shared_ptr<Communicator> group_;
  std::shared_ptr<Threads> threads_;
  Context context_;
  Plan plan_;
  MemoryEstimate memory_;
  Hardware hardware_;
  std::vector<std::vector<Complex>> given_beams_, given_fields_;
};

}  // namespace aureole
