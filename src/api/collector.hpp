#pragma once

#include <atomic>

#include "api/aureole.hpp"
#include "jobs/job.hpp"

namespace aureole {

/// Gathers what a run's Dataset lacks, and passes all that it hears on to another observer.
class Collector final : public Observer {
 public:
  Collector(const Job& job, Observer& next, std::atomic<double>& progress);

  /// That on the latest grid.
  const Simulation& simulation() const { return *simulation_; }
  void add_voxels();
  /// Lacks the record.
  Outcome finish(Dataset results);

  void solving(Polarization polarization, std::span<const CVec3> polarizabilities) override;
  void started(Guess chosen, double residual) override;
  void stepped(Index iteration, double residual, const std::function<Vector()>& solution) override;
  void changed_course(const std::string& reason) override { next_.changed_course(reason); }
  void solved(const SolveReport& report) override { next_.solved(report); }
  void measured(Polarization polarization, const Dataset& results) override { next_.measured(polarization, results); }
  void regridded(const std::shared_ptr<const Simulation>& simulation) override;
  void orientation_done(const Orientation& orientation) override { next_.orientation_done(orientation); }
  void swept(const std::function<Dataset()>& so_far) override { next_.swept(so_far); }
  void tabulated(const std::function<Dataset()>& table) override { next_.tabulated(table); }
  void progressed(double fraction) override;

 private:
  std::shared_ptr<const Simulation> simulation_;
  Observer& next_;
  std::atomic<double>& progress_;
  double grid_start_ = 0, grid_share_ = 1;  // the part of the progress that the present grid covers
  Outcome outcome_;
  std::vector<double>* residuals_ = nullptr;  // of the solve under way
};

}  // namespace aureole
