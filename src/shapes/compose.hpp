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

/// The same body at the origin, with an extent of 1 along x.
Shape in_own_lengths(Shape shape);

/// Turned about the origin, with its domains' axes.
Shape turned(const Shape& shape, const Axes& axes);

/// The same body in another box, whose corners are in the common coordinates. What lies beyond is cut off.
Shape reboxed(const Shape& shape, const Vec3& low, const Vec3& high);
/// The same body in the least box that holds it. Throws if it is empty.
Shape tightened(const Shape& shape);

/// Domain i + 1 gets the number numbers[i], of `domains` in all.
Shape renumbered(Shape shape, const std::vector<int>& numbers, int domains);

/// The parts' domains follow one another. Where parts overlap, the later one wins.
Shape joined(const std::vector<Shape>& parts);

enum class Keep { inside, beyond };
/// What there is of a shape inside a stencil, or beyond it.
Shape stencilled(const Shape& shape, const Shape& stencil, Keep keep);

}  // namespace aureole
