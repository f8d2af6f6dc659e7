// The field of the voxels at points well outside the sphere round them, as a series of outgoing spherical waves. Its
// coefficients are those of the far field, so a point costs the same for any number of voxels.
#pragma once

#include <optional>

#include "linalg/host_kernels.hpp"
#include "linalg/matrix.hpp"
#include "observables/lattice_sums.hpp"
#include "observables/near_point.hpp"

namespace aureole {

class OutgoingWaves {
 public:
  /// The degree that points from this distance on need, if rounding lets a series serve them. Lengths are in voxel
  /// sides, from the centre of the box.
  static std::optional<int> degree_for(const SourceLattice& from, double radius, double distance);
  /// The memory that it takes to find the series.
  static double bytes(const SourceLattice& from, double voxels, int top);

  /// The sources are in file order.
  OutgoingWaves(const SourceLattice& from, std::span<const VoxelDipole> sources, int top, Threads& threads);

  std::vector<NearField> at(std::span<const Vec3> points) const;

 private:
  int top_;
  double k_;
  const HostKernels& kernels_;
  /// By l and m >= 0 in GSL's order, then cos and sin; each row has the components of E and H.
  Matrix coefficients_;
};

}  // namespace aureole
