// A voxel's shares as the lattice interaction sees them. Its potentials live on the voxels' corners, so a plane
// surface acts through the corners' depths under it, and not through the volume that it cuts off. doc/theory.md has
// the derivation.
#pragma once

#include "shapes/cut_voxel.hpp"

namespace aureole {

/// One plane of a voxel's surface.
struct CornerShift {
  int domain = outside, beside = outside;
  /// g - f n, where f is the volume on the side of `domain`, n the normal into it, and g the gradient of the depth
  /// under the plane by differences between the corners. It is odd in n, and vanishes for a plane along the grid.
  Vec3 shift;
};

/// For the one or two parallel planes of a cut voxel with these sides; any other entry is zero. A voxel at an edge
/// has none.
std::array<CornerShift, 2> corner_shifts(const CutVoxel& cut, const Vec3& sides);

}  // namespace aureole
