// The light that an aplanatic objective on the z axis passes on to an image of unit magnification.
#pragma once

#include <functional>

#include "observables/pixel_sums.hpp"
#include "physics/direction_rule.hpp"

namespace aureole {

/// The lens turns a wave of direction n parallel to its axis, about the wave's s direction. The factor sqrt(m cos
/// theta) makes the image's |E|^2 the flux through the focal plane, in a medium of index m.
inline Jones through_lens(const CVec3& field, const Vec3& n, double m) {
  const double cosine = std::abs(n.z), factor = std::sqrt(m * cosine);
  const Complex tilt = (n.z < 0 ? -field.z : field.z) / (1 + cosine);
  return {factor * (field.x - n.x * tilt), factor * (field.y - n.y * tilt)};
}

/// The scattering amplitude F in each of some directions.
using Amplitudes = std::function<std::vector<CVec3>(std::span<const Vec3>)>;

/// The plane waves -F dOmega / 2 pi of whole rings of directions, behind the lens. k is the particle medium's
/// wavenumber. The sources lie within `radius` of the axis, so F is found at few azimuths and interpolated to the many
/// that a wide image needs.
std::vector<PupilRing> scattered_pupil(std::vector<DirectionRing> rings, const Amplitudes& amplitudes, double k,
                                       double m, double radius, Threads& threads);

}  // namespace aureole
