#pragma once

#include <map>
#include <mutex>

#include "system/problem.hpp"

namespace aureole {

/// The solutions of one job, on the host, for a later job that is the same or nearly: the one that finds its gradient,
/// or the next step of an optimisation. They go by the point of the sweep. Threads may share it.
class KeptSolutions {
 public:
  /// What does not fit into so many bytes is not kept. With `holds_grids`, all jobs stay on the grids of the first; see
  /// GridRequest::held.
  KeptSolutions(double bytes, bool holds_grids) : spare_bytes_(bytes), holds_grids_(holds_grids) {}

  /// Until this is called, no solve starts from them.
  void lend() { lends_ = true; }

  Config on_held_grid(Config config) const;
  void hold_grid(const Config& config, const Particle& particle);

  /// No vector if there is none. A voxel that is new starts from zero.
  Vector recall(const Problem& problem, const std::string& solve, Parity parity) const;
  void keep(const Problem& problem, const std::string& solve, Parity parity, const Vector& x);

 private:
  struct Entry {
    Voxels voxels;
    VoxelField x;
    double bytes;
  };

  mutable std::mutex mutex_;
  double spare_bytes_;
  bool holds_grids_;
  std::atomic<bool> lends_ = false;
  std::map<std::string, std::shared_ptr<const Entry>> entries_;
  std::map<Index, std::pair<Grid, Discretisation>> grids_;
};

}  // namespace aureole
