#pragma once

#include <span>

#include "results/result.hpp"

namespace aureole {

enum class VoxelQuantity { incident_field, internal_field, dipoles, forces };

/// Follows a run. Every rank has one, and calls come from the thread that started the run.
class Observer : public SolverMonitor {
 public:
  /// `polarizabilities` are by domain, in the user's units.
  virtual void solving(Polarization /*polarization*/, std::span<const CVec3> /*polarizabilities*/) {}
  virtual void solved(const SolveReport& /*report*/) {}
  /// Six numbers for each of this rank's voxels, or three for forces.
  virtual void voxel_values(VoxelQuantity /*quantity*/, Polarization /*polarization*/,
                            std::span<const double> /*values*/) {}
  virtual void near_field(Polarization /*polarization*/, std::span<const NearField> /*fields*/) {}
  virtual void cross_sections(const Named<CrossSections>& /*values*/) {}
  virtual void orientation_done(const Orientation& /*orientation*/) {}
  virtual void sweep_rows(const std::function<std::vector<SweepRow>()>& /*finished*/) {}
  /// Through a task of many solves.
  virtual void progressed(double /*fraction*/) {}
};

}  // namespace aureole
