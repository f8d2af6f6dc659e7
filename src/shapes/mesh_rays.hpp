// Where lines along an axis meet a mesh.
#pragma once

#include "core/types.hpp"
#include "shapes/triangles.hpp"

namespace aureole {

struct Crossing {
  double at;  ///< The coordinate along the line.
  Index triangle;
  int step;  ///< 1 where the line goes in through the face that is wound anticlockwise, else -1.
};

/// Sorts the triangles into bins across the axis. The corners must outlive it, and fill a box around the origin.
class Rays {
 public:
  Rays(const std::vector<Corner>& corners, const Vec3& extent, int axis);

  /// Of the line through this point, in order. Each edge is judged once for both its triangles, so no line slips
  /// between them.
  std::vector<Crossing> crossings(const Vec3& point) const;

 private:
  Index bin_of(double coordinate, int axis) const;
  void for_bins(auto visit) const;

  const std::vector<Corner>& corners_;
  Vec3 extent_;
  int x_, y_, z_;  // the axes, turned so that the lines go along the first
  Index side_;
  std::vector<Index> starts_;
  std::vector<std::uint32_t> members_;
};

}  // namespace aureole
