// Bodies whose offsets are of their own kind: spheres, capsules, cylinders, boxes and prisms, sharp or rounded.
#pragma once

#include "shapes/shape.hpp"

namespace aureole {

/// A polygon in the xy plane is widened by `radius`, drawn out along z to both sides, and then grown by `rounding`.
struct Extrusion {
  std::vector<Complex> corners{0};  ///< As x + iy, in either sense. One alone makes a disc.
  double radius = 0, half_height = 0, rounding = 0;
};

/// In the coordinates of the extrusion, as shapes/compose.hpp has them.
Shape extruded(Extrusion extrusion);

/// Gives a shape the reach and the offsets of the extrusion that fills it, which is in the shape's own lengths.
Shape as_extrusion(Shape shape, Extrusion extrusion);

/// What keeps these from being the corners of a polygon that does not cross itself, if anything.
std::optional<std::string> fault_of_polygon(const std::vector<Complex>& corners);

std::vector<Complex> rectangle(double width, double depth);
/// Round the origin, with one side facing +x.
std::vector<Complex> regular_polygon(Index sides, double circumradius);
/// The circumradius with which that polygon's extent along x is 1.
double unit_circumradius(Index sides);

}  // namespace aureole
