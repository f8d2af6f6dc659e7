#pragma once

#include <memory>
#include <span>

#include "physics/frame.hpp"
#include "results/dataset.hpp"
#include "solvers/driver.hpp"

namespace aureole {

class Simulation;

/// Follows a run. Every rank has one, and calls come from the thread that started the run.
class Observer : public SolverMonitor {
 public:
  /// `polarizabilities` are by domain, in the user's units.
  virtual void solving(Polarization /*polarization*/, std::span<const CVec3> /*polarizabilities*/) {}
  virtual void solved(const SolveReport& /*report*/) {}
  /// The run's results now hold this polarization's final values.
  virtual void measured(Polarization /*polarization*/, const Dataset& /*results*/) {}
  /// If not, fields at the voxels are dropped after that call, to save their memory, and by-products are not measured.
  virtual bool keeps_whole_dataset() const { return true; }

  /// Refinement has moved to this grid.
  virtual void regridded(const std::shared_ptr<const Simulation>& /*simulation*/) {}
  virtual void orientation_done(const Orientation& /*orientation*/) {}
  /// `so_far` gives the sweep's scalars, with NaN for the points to come.
  virtual void swept(const std::function<Dataset()>& /*so_far*/) {}
  /// `results` gives all that a sweep has found at this point, now or before its checkpoint.
  virtual void point_done(Index /*point*/, const std::function<Dataset()>& /*results*/) {}
  /// `table` gives the results of each size that went into a distribution's mean.
  virtual void tabulated(const std::function<Dataset()>& /*table*/) {}
  /// Through a task of many solves.
  virtual void progressed(double /*fraction*/) {}
};

}  // namespace aureole
