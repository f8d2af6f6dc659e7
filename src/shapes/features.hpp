// How fine a grid a body needs, found by probing it along lines. Lengths are in units of its extent along x.
#pragma once

#include <limits>

#include "shapes/shape.hpp"

namespace aureole {

/// Thicknesses are mean chords, 4 V / S: twice the thickness of a plate or a shell, and 2/3 of a ball's diameter.
struct Features {
  double volume = 0;
  double body_chord = 0;              ///< Of all domains together.
  std::vector<double> domain_chords;  ///< Zero for a domain that no line met.
  /// The shortest stretch of one line that is outside, between two parts of the body. Infinite if there is none.
  double narrowest_gap = std::numeric_limits<double>::infinity();
};

/// Where a line enters this domain.
struct DomainEntry {
  double at;
  int domain;
};

/// On the line along an axis through a point, which starts and ends outside. It is sampled in so many steps across the
/// box, and a step with a border in it is halved so many times.
std::vector<DomainEntry> entries_on_line(const Shape& shape, const Vec3& point, int axis, int steps, int bisections);

/// For a shape with a surface. It takes about a millisecond.
Features probe_features(const Shape& shape);

/// From a point to the nearest surface along any axis; infinite if those lines meet none.
double distance_to_surface(const Shape& shape, const Vec3& point);

}  // namespace aureole
