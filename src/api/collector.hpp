#pragma once

#include <atomic>

#include "api/aureole.hpp"
#include "io/tables.hpp"
#include "jobs/simulation.hpp"

namespace aureole {

/// Gathers a run's results in memory, and passes all that it hears on to another observer.
class Collector final : public Observer {
 public:
  Collector(std::shared_ptr<const Simulation> simulation, Observer& next, std::atomic<double>& progress)
      : simulation_(std::move(simulation)), next_(next), progress_(progress) {}

  /// That on the latest grid.
  const Simulation& simulation() const { return *simulation_; }
  void add_voxels();
  /// Lacks the record.
  Outcome finish(const Dataset& results);

  void solving(Polarization polarization, std::span<const CVec3> polarizabilities) override;
  void started(Guess chosen, double residual) override;
  void stepped(Index iteration, double residual, const std::function<Vector()>& solution) override;
  void changed_course(const std::string& reason) override { next_.changed_course(reason); }
  void solved(const SolveReport& report) override { next_.solved(report); }
  void measured(Polarization polarization, const Dataset& results) override { next_.measured(polarization, results); }
  void regridded(const std::shared_ptr<const Simulation>& simulation) override {
    simulation_ = simulation;
    next_.regridded(simulation);
  }
  void orientation_done(const Orientation& orientation) override { next_.orientation_done(orientation); }
  void swept(const std::function<Dataset()>& so_far) override { next_.swept(so_far); }
  void progressed(double fraction) override { progress_ = fraction; }

 private:
  void add(const Rows& rows);

  std::shared_ptr<const Simulation> simulation_;
  Observer& next_;
  std::atomic<double>& progress_;
  Outcome outcome_;
  std::vector<double>* residuals_ = nullptr;  // of the solve under way
};

}  // namespace aureole
