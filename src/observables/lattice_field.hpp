#pragma once

#include "observables/lattice_sums.hpp"
#include "observables/near_point.hpp"

namespace aureole {

/// The field that the voxels send straight to the points of a region, interpolated between its cells.
class LatticeField {
 public:
  static constexpr double bytes_per_cell = 200;  ///< The sums and the corners.

  LatticeField(const SourceLattice& from, std::span<const VoxelDipole> sources, const Region& region, LatticeSums sums,
               Threads& threads);

  /// The mean of exp(ikR)/R over a voxel.
  static Complex own_potential(const Lattice& lattice) { return {2.38 / std::cbrt(lattice.voxel_volume()), lattice.k}; }

  /// At a point in cell numbers.
  NearField at(const Vec3& point) const;

 private:
  struct Corner {
    CVec3 electric, magnetic;
    int filled;  // of the eight cells that meet there
  };

  /// These two take the 27 cells from `first` on. The count is 0 if they hold no voxel, and 64 if they are full.
  int filled_from(const Int3& first) const;
  CVec3 by_parabolas(const Int3& first, const Vec3& point) const;
  NearField as_outgoing_wave(const Vec3& point, const Vec3& direction) const;

  Lattice lattice_;
  Vec3 middle_;    // of the particle's box, in cell numbers
  double radius_;  // of the sphere round that box
  Region region_;
  std::vector<CVec3> centres_, potentials_;  // E and the potential in each cell
  std::vector<Corner> corners_;              // the upper one of each cell
};

}  // namespace aureole
