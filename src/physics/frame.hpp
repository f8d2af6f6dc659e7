#pragma once

#include "core/types.hpp"

namespace aureole {

/// Euler angles of the particle in degrees, z-y-z convention.
struct Orientation {
  double alpha = 0, beta = 0, gamma = 0;
  friend bool operator==(const Orientation&, const Orientation&) = default;
};

/// `given` is the user's own mixture of the other two.
enum class Polarization { y, x, given };

/// The vectors that describe the illumination.
struct Frame {
  Vec3 direction;  ///< a, of propagation.
  Vec3 e_x, e_y;   ///< The two polarizations; e_x = e_y x a.
  Vec3 up;         ///< The laboratory's z axis.
  Vec3 azimuth;    ///< The horizontal unit vector in the plane of `up` and `direction`.
  Vec3 centre;     ///< Of the beam.

  const Vec3& polarization(Polarization which) const { return which == Polarization::y ? e_y : e_x; }
};

Frame laboratory_frame(const Vec3& direction, const Vec3& beam_centre);

/// The same vectors as a particle with this orientation sees them.
Frame in_particle_frame(const Frame& laboratory, const Orientation& orientation);

}  // namespace aureole
