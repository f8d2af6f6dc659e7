// What can be learnt of a body with a surface from its domains at points. Lengths are the shape's own.
#pragma once

#include "shapes/shape.hpp"

namespace aureole {

/// Landmarks lie this far from the surface: more than a mesh's rounding, and less than any grid resolves.
inline constexpr double landmark_margin = 2e-5;

/// The domain at any point, also beyond the shape's box.
int domain_of(const Shape& shape, const Vec3& point);

/// Points on both sides of each border that some lines cross, so many by so many along each axis.
std::vector<Vec3> landmarks_on_lines(const Shape& shape, int lines_across);
/// The shape's own, or else those on a few lines.
std::vector<Vec3> landmarks_of(const Shape& shape);

/// The least and the greatest coordinates of the body along three orthogonal axes. Throws if it is empty.
std::pair<Vec3, Vec3> limits_along(const Shape& shape, const Axes& axes);

/// The mirror planes and the quarter turn that leave the domain at every landmark as it is.
Symmetry find_symmetry(const Shape& shape);

/// Its multiples fill the unit cube evenly, modulo 1. Its parts are the inverse powers of the root of g^4 = g + 1.
inline constexpr Vec3 even_stride = [] {
  constexpr double root = 1.2207440846057595;
  return Vec3{1 / root, 1 / square(root), 1 / cube(root)};
}();

/// Points that fill the body evenly, and the volume that their number gives.
struct EvenSample {
  std::vector<Vec3> inner;
  double volume;
};
EvenSample even_sample(const Shape& shape);

/// The shape's own, or else an estimate to about 0.1%.
double volume_of(const Shape& shape);

}  // namespace aureole
