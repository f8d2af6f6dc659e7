#pragma once

#include "sim/hardware.hpp"
#include "sim/journal.hpp"
#include "sim/observer.hpp"

namespace aureole {

/// What the simulations of one job share.
struct Session {
  Communicator& ranks;
  PhaseTimer& timer;
  std::shared_ptr<Accelerators> accelerators = {};
};

/// Config to Plan to Result. It neither prints nor writes.
class Simulation {
 public:
  /// Checks everything that can be checked, makes the particle and reads the field files, but allocates nothing large.
  /// See make_particle for `alike`.
  Simulation(Config config, Session& session, const Particle* alike = nullptr);

  Result run(Observer& observer, Journal& journal);

  Session& session() const { return session_; }
  const Config& config() const { return config_; }
  const Plan& plan() const { return plan_; }
  const MemoryEstimate& memory() const { return memory_; }
  const Hardware& hardware() const { return hardware_; }
  const Context& context() const { return context_; }
  /// Those of the job, or those that a prognosis was asked about.
  int planned_ranks() const { return config_.prognosis_ranks.value_or(context_.ranks.size()); }

  /// The main memory that every rank may still take, beyond the estimate.
  double spare_bytes() const;

 private:
  void require_memory(double bytes, std::string_view bound) const;

  Session& session_;
  Config config_;
  std::vector<std::string> warnings_;
  Grid grid_;
  std::unique_ptr<Communicator> group_;
  Threads threads_;
  Context context_;
  Plan plan_;
  MemoryEstimate memory_;
  Hardware hardware_;
  std::vector<std::vector<Complex>> given_beams_, given_fields_;
};

}  // namespace aureole
