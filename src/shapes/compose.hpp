// Shapes made of shapes. Each lies in common coordinates by its `own_size`, which is 1 if it has none, and its
// `centre`. All have surfaces, not cells. The results claim no symmetry: find_symmetry tells it.
#pragma once

#include "shapes/shape.hpp"

namespace aureole {

/// A point of the shape in the common coordinates, and the reverse.
inline Vec3 to_common(const Shape& shape, const Vec3& point) {
  return shape.centre + shape.own_size.value_or(1) * point;
}
inline Vec3 to_own(const Shape& shape, const Vec3& point) {
  return 1 / shape.own_size.value_or(1) * (point - shape.centre);
}

/// An empty shape with the box between these corners.
Shape boxed(const Vec3& low, const Vec3& high);

/// A part that is given in the lengths of `whole`, in the common coordinates.
Shape placed_in(const Shape& whole, Shape part);

/// Turned about the origin, with its domains' axes.
Shape turned(const Shape& shape, const Axes& axes);

}  // namespace aureole
