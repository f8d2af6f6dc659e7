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

/// Its transpose.
inline CVec3 before_lens(const Jones& factors, const Vec3& n) {
  return {factors.x, factors.y, (n.z < 0 ? 1 : -1) / (1 + std::abs(n.z)) * (n.x * factors.x + n.y * factors.y)};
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

  /// The transposes. The first weighs the field at some places on a ring. The second gives the factors on the
  /// amplitudes in directions() that have the same sum as all those.
  void weigh_ring(double theta, std::span<const Complex> turns, std::span<const Jones> factors);
  std::vector<CVec3> factors_of_amplitudes() const;
  std::span<const Vec3> directions() const { return directions_; }

 private:
  static constexpr int polar_nodes = 16;
  struct Panel : PolarPanel {
    Index terms = 0;
    std::vector<Jones> harmonics = {};  // by node, then term
    std::vector<Jones> factors = {};    // of those
  };
  /// The number of the panel that holds an angle, and the share of each of its nodes.
  std::pair<std::size_t, std::array<double, polar_nodes>> shares_at(double theta) const;

  std::vector<Vec3> directions_;
  std::vector<Node> nodes_;  // with their barycentric weights
  std::vector<Panel> panels_;
};

/// The plane waves -F dOmega / 2 pi of whole rings of directions, behind a lens in a medium of index m.
std::vector<PupilRing> scattered_pupil(std::vector<DirectionRing> rings, const PupilField& field, double k, double m,
                                       Threads& threads);
/// What that multiplies the field on a ring by.
inline double pupil_factor(const DirectionRing& ring, double m) {
  return -lens_factor(m, ring.cosine) * ring.weights.front() / (2 * pi);
}

}  // namespace aureole
