#include "observables/scattering_matrix.hpp"

namespace aureole {

Observation observe_in_plane(const Frame& frame, ScatteringPlane plane, int vorticity, double theta) {
  const Complex polar = cis(theta * degree);
  if (plane == ScatteringPlane::yz) return {polar.real() * frame.direction + polar.imag() * frame.e_y, frame.e_x};
  return {polar.real() * frame.up + polar.imag() * frame.azimuth, -frame.e_y, cis(pi / 2 * vorticity)};
}

Observation observe_at(const Frame& frame, bool from_surface, int vorticity, double theta, double phi) {
  const Complex polar = cis(theta * degree), around = cis(phi * degree);
  const Vec3& a = frame.direction;
  const Vec3 x = from_surface ? Vec3{1, 0, 0} : frame.e_x, y = from_surface ? Vec3{0, 1, 0} : frame.e_y;
  const Vec3 pole = from_surface ? frame.up : a, turned = around.imag() * x - around.real() * y;
  const Vec3 n = polar.real() * pole + polar.imag() * (around.real() * x + around.imag() * y);
  const Complex phase = from_surface || vorticity == 0 ? 1 : cis(vorticity * (90 - phi) * degree);
  constexpr double parallel = 1e-14;
  if (length(cross(pole, a)) < parallel) return {n, (polar.imag() < -parallel ? -1 : 1) * dot(pole, a) * turned, phase};
  const Vec3 normal = cross(n, a);
  return {n, length(normal) < parallel ? -frame.e_y : normalized(normal), phase};
}

bool half_plane_suffices(const Frame& frame, ScatteringPlane plane, const Symmetry& symmetry) {
  const Vec3& w = plane == ScatteringPlane::yz ? frame.e_y : frame.azimuth;
  const auto mirrored = [](bool mirror, double component) { return mirror || Symmetry::is_zero(component); };
  return (symmetry.quarter_turn || (mirrored(symmetry.mirror_x, w.x) && mirrored(symmetry.mirror_y, w.y))) &&
         mirrored(symmetry.mirror_z, w.z);
}

AmplitudeMatrix amplitude_matrix(const Frame& frame, const Observation& observation, const CVec3& f_x,
                                 const CVec3& f_y) {
  const Vec3& across = observation.perpendicular;
  const Vec3 scattered_along = cross(observation.direction, across);
  const auto response = [&](const Vec3& e) {
    return observation.phase * (dot(e, frame.e_x) * f_x + dot(e, frame.e_y) * f_y);
  };
  const CVec3 to_across = response(across), to_along = response(cross(frame.direction, across));
  return {dot(to_across, across), dot(to_along, scattered_along), dot(to_across, scattered_along),
          dot(to_along, across)};
}

MuellerMatrix mueller_matrix(const AmplitudeMatrix& s, double scale) {
  const auto pair = [&](int i, int j) { return scale * s[i - 1] * std::conj(s[j - 1]); };
  const double n1 = pair(1, 1).real() / 2, n2 = pair(2, 2).real() / 2, n3 = pair(3, 3).real() / 2,
               n4 = pair(4, 4).real() / 2;
  const Complex p12 = pair(1, 2), p13 = pair(1, 3), p14 = pair(1, 4), p23 = pair(2, 3), p24 = pair(2, 4),
                p34 = pair(3, 4);
  return {n1 + n2 + n3 + n4,  n2 - n1 + n4 - n3,   (p23 + p14).real(), (p23 - p14).imag(),
          n2 - n1 - n4 + n3,  n2 + n1 - n4 - n3,   (p23 - p14).real(), (p23 + p14).imag(),
          (p24 + p13).real(), (p24 - p13).real(),  (p12 + p34).real(), -(p12 + p34).imag(),
          (p13 - p24).imag(), -(p24 + p13).imag(), (p12 - p34).imag(), (p12 - p34).real()};
}

}  // namespace aureole
