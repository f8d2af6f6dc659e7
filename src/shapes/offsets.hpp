// Coatings and rounded edges, in the coordinates of shapes/compose.hpp. They are exact for spheres, aggregates of
// spheres, cylinders, capsules, boxes and prisms, and otherwise follow a sampled distance from the surface.
#pragma once

#include "shapes/shape.hpp"

namespace aureole {

/// With all that lies within this distance of the body as a new, last domain.
Shape with_coating(const Shape& shape, double thickness);

/// The thickness of the coating that is this share of the coated body's volume.
double thickness_for_fraction(const Shape& shape, double fraction);

/// What a ball of this radius can reach while it stays inside the body: its convex edges are rounded.
Shape rounded(const Shape& shape, double radius);

}  // namespace aureole
