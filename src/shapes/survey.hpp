// Finds a shape's surface from its domains at points alone. No step prefers an axis or a direction, so voxels that a
// symmetry of both the body and the grid exchanges come out alike.
#pragma once

#include "shapes/cut_voxel.hpp"
#include "shapes/grid.hpp"

namespace aureole {

/// A stretch of one domain on a column through a voxel. Places are offsets from the voxel's centre.
struct Stretch {
  int axis;
  std::array<int, 2> column;  ///< Its nodes along the next two axes, in cyclic order.
  double from, to;
  int domain;
};

struct Sounding {
  std::vector<Stretch> stretches;
  int bundles = 0;    ///< Of columns, one along each axis that is nearest to the normal. Each fills the voxel.
  NormalSum normals;  ///< Its trace is about the surface's area in the voxel.
};

/// Works in cells, which need not be cubes; only its normals are those of true space.
class Surveyor {
 public:
  /// Columns stand at these offsets from a voxel's centre, along each of two axes. The shape must outlive it.
  Surveyor(const Shape& shape, const Grid& grid, std::vector<double> nodes);

  /// The cells of a layer that the shape reaches into. Where the surface crosses one its material is negative.
  std::vector<Run> scan(Range xs, Range ys, Index z) const;

  /// Follows columns through a crossed cell, given with the material that scan found for it.
  void sound(const Int3& cell, int material, Sounding& sounding) const;

 private:
  struct Line;
  Line along(const Vec3& point, int axis) const;
  std::optional<Vec3> normal_at(const Vec3& point, int axis) const;
  void sound_along(const Vec3& centre, int axis, Sounding& sounding) const;
  void add_normal(std::vector<Vec3>& crossings, int axis, double area, NormalSum& normals) const;

  const Shape& shape_;
  Vec3 middle_;
  Vec3 scale_;  // a voxel's sides in the shape's units
  std::vector<double> nodes_;
};

}  // namespace aureole
