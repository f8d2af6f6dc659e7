#pragma once

#include "jobs/checkpoint_store.hpp"
#include "jobs/observer.hpp"
#include "system/backend_cache.hpp"
#include "system/warm_start.hpp"

namespace aureole {

/// What simulations that run one after another share.
struct Session {
  Communicator& ranks;
  PhaseTimer& timer;
  std::shared_ptr<Accelerators> accelerators = {};
  const std::atomic<bool>* cancelled = nullptr;  ///< Once another thread sets it, the run throws Cancelled.
  std::shared_ptr<Threads> threads = {};
  std::unique_ptr<BackendCache> bench = {};
  std::optional<WarmStart> history = {};  ///< If set, each solve starts from those before it.
};

/// Config to Plan to Result. It neither prints nor writes.
class Simulation {
 public:
  /// Checks everything that can be checked, makes the particle and reads the field files, but allocates nothing large.
  /// See make_particle for `alike`.
  Simulation(Config config, Session& session, const Particle* alike = nullptr);

  Result run(Observer& observer, CheckpointStore& checkpoints);

  /// The session's, made anew unless it suits this simulation.
  BackendCache& bench() const;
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
