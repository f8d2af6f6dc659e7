#pragma once

#include "core/types.hpp"

namespace aureole {

/// In units of the incident amplitude; Gaussian, so that a plane wave has |H| = |E|.
struct NearField {
  enum Place { outside, inside, at_surface, in_substrate };
  CVec3 electric, magnetic;
  Place place = outside;

  NearField& operator+=(const NearField& more) {
    electric = electric + more.electric;
    magnetic = magnetic + more.magnetic;
    return *this;
  }
};

inline NearField field_of(const PlaneWave& wave, double k, const Vec3& r) {
  const CVec3 electric = cis(dot(wave.wavevector, r)) * wave.amplitude;
  return {electric, 1 / k * cross(wave.wavevector, electric)};
}

/// From a field's derivative along each axis.
CVec3 curl(auto derivative) {
  const CVec3 x = derivative(0), y = derivative(1), z = derivative(2);
  return {y.z - z.y, z.x - x.z, x.y - y.x};
}

}  // namespace aureole
