#pragma once

#include "observables/far_field.hpp"

namespace aureole {

/// Far fields in free space at the same angles on many great circles. Along a circle the field is a trigonometric
/// polynomial of degree a little above k times the particle's radius, so a few samples give it at any angle.
class GreatCircles {
 public:
  /// The directions start cos(angle) + turn sin(angle).
  struct Circle {
    Vec3 start, turn;
  };

  /// Angles are in degrees.
  GreatCircles(const FarField& far_field, std::vector<double> angles);

  /// By circle, then angle.
  std::vector<CVec3> amplitudes(const Vector& dipoles, std::span<const Circle> circles) const;

 private:
  const FarField& far_field_;
  std::vector<double> sampled_angles_;
  Matrix interpolation_;  // empty if the angles are few enough to be the samples
};

/// The largest distance of a voxel's centre from that of the box.
double circumradius(const Sampling& sampling);

/// The degree beyond which a wave's expansion over a sphere of this size parameter has lost so many decimal digits.
int band_limit(double size_parameter, double digits);

}  // namespace aureole
