#pragma once

#include <atomic>

#include "api/aureole.hpp"
#include "io/tables.hpp"
#include "jobs/simulation.hpp"

namespace aureole {

/// Gathers a run's results in memory, and passes all that it hears on to another observer.
class Collector final : public Observer {
 public:
  Collector(const Simulation& simulation, Observer& next, std::atomic<double>& progress)
      : simulation_(simulation), next_(next), progress_(progress) {}

  void add_voxels();
  /// Lacks the record.
  Outcome finish(const Result& result);

  void solving(Polarization polarization, std::span<const CVec3> polarizabilities) override;
  void started(Guess chosen, double residual) override;
  void stepped(Index iteration, double residual, const std::function<Vector()>& solution) override;
  void changed_course(const std::string& reason) override { next_.changed_course(reason); }
  void solved(const SolveReport& report) override { next_.solved(report); }
  void voxel_values(VoxelQuantity quantity, Polarization polarization, std::span<const double> values) override;
  void near_field(Polarization polarization, std::span<const NearField> fields) override;
  void cross_sections(const Named<CrossSections>& values) override { next_.cross_sections(values); }
  void orientation_done(const Orientation& orientation) override { next_.orientation_done(orientation); }
  void sweep_rows(const std::function<std::vector<SweepRow>()>& finished) override { next_.sweep_rows(finished); }
  void progressed(double fraction) override { progress_ = fraction; }

 private:
  void add(const Rows& rows);

  const Simulation& simulation_;
  Observer& next_;
  std::atomic<double>& progress_;
  Outcome outcome_;
  std::vector<double>* residuals_ = nullptr;  // of the solve under way
};

}  // namespace aureole
