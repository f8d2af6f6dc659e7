// The light that an aplanatic objective on the z axis passes on to an image of unit magnification.
#pragma once

#include <functional>

#include "observables/pixel_sums.hpp"
#include "physics/direction_rule.hpp"

namespace aureole {

/// The lens turns a wave of direction n parallel to its axis, about the wave's s direction.
inline Jones made_parallel(const CVec3& field, const Vec3& n) {
  const Complex tilt = (n.z < 0 ? -field.z : field.z) / (1 + std::abs(n.z));
  return {field.x - n.x * tilt, field.y - n.y * tilt};
}

/// This factor makes an image's |E|^2 the flux through the focal plane, in a medium of index m.
inline double lens_factor(double m, double cosine) { return std::sqrt(m * std::abs(cosine)); }

/// The scattering amplitude F over a cone about the z axis, made parallel. A wide image needs it in far more directions
/// than the sources' size does, so it is interpolated: by polynomials in the polar angle, and harmonics in the azimuth.
class PupilField {
 public:
  using Amplitudes = std::function<std::vector<CVec3>(std::span<const Vec3>)>;
  /// The terms of 1, cos phi, sin phi, cos 2 phi and so on.
  using Harmonics = std::vector<Jones>;

  PupilField(const Stack& stack, double k, const Cone& cone, const Reach& sources, const Amplitudes& amplitudes);

  Harmonics on_ring(double theta) const;
  /// At this azimuth, and half a turn from it.
  static std::pair<Jones, Jones> at_opposites(const Harmonics& harmonics, Complex turn);

 private:
  struct Panel : PolarPanel {
    Index terms = 0;
    std::vector<Jones> harmonics = {};  // by node, then term
  };
  std::vector<Node> nodes_;  // with their barycentric weights
  std::vector<Panel> panels_;
};

/// The plane waves -F dOmega / 2 pi of whole rings of directions, behind a lens in a medium of index m.
std::vector<PupilRing> scattered_pupil(std::vector<DirectionRing> rings, const PupilField& field, double k, double m,
                                       Threads& threads);

}  // namespace aureole
