#pragma once

#include "shapes/shape.hpp"

namespace aureole {

/// A body's size as it is seen from outside. A lattice finds its surface, and the shape itself is then asked about the
/// points near that. Lengths are in the shape's own unit, or in cells along x for a list of cells.
class BodyOutline {
 public:
  /// The lattice has so many cells, with these sides, and is centred on the shape.
  BodyOutline(const Shape& shape, const Int3& cells, const Vec3& spacings);

  /// The area of its shadow in light along this unit vector.
  double projected_area(const Vec3& direction) const;
  /// The mean of that over all directions.
  double mean_projected_area() const;
  /// The greatest distance between two of its points.
  double greatest_dimension() const;

 private:
  Vec3 centre_of(const Int3& cell) const;
  bool is_filled(const Int3& cell) const;
  bool contains(const Vec3& point) const;
  void find_surface();
  bool meets_near(const Vec3& centre, const Vec3& nearest, const Vec3& direction) const;
  /// From about so many rays, on a square lattice that is turned and shifted by this number's own amounts.
  double shadow(const Vec3& direction, double rays, int number) const;
  Vec3 farthest_from(const Vec3& point) const;
  /// Moves a point of the body away from another, in steps that get smaller.
  Vec3 pushed_away(Vec3 point, const Vec3& other) const;

  const Shape& shape_;
  Int3 cells_;
  Vec3 spacings_;
  std::vector<Run> runs_;
  std::vector<Vec3> surface_;  // the centres of the filled cells that have an empty neighbour
};

}  // namespace aureole
