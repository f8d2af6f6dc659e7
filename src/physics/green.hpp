// Green's tensor of free space: the field at R of a unit dipole at the origin.
#pragma once

#include "physics/lattice.hpp"

namespace aureole {

/// The tensor a I + b R R^T.
struct Radial {
  Complex a, b;
  Sym3 at(const Vec3& r) const { return Sym3::dyadic(a, b, r); }
};

/// D^n [exp(ikR)/R] for n < count, where D = (1/R) d/dR. Then G = (k^2 f_0 + f_1) I + f_2 R R^T.
template <int count>
std::array<Complex, count> spherical_wave_derivatives(double k, double distance) {
  const double inverse2 = 1 / (distance * distance);
  std::array<Complex, count> f;
  f[0] = cis(k * distance) / distance;
  f[1] = f[0] * Complex{-1, k * distance} * inverse2;
  for (int n = 1; n + 1 < count; ++n) f[n + 1] = -inverse2 * ((2.0 * n + 1) * f[n] + k * k * f[n - 1]);
  return f;
}

/// D^n of the two factors of G, from those derivatives.
inline Radial point_factors(const auto& f, double k, int n) { return {k * k * f[n] + f[n + 1], f[n + 2]}; }

inline Radial point_tensor(double k, double distance) {
  return point_factors(spherical_wave_derivatives<3>(k, distance), k, 0);
}

/// dG/dR along one axis.
Sym3 point_tensor_derivative(double k, const Vec3& r, int axis);

/// G without the spatial frequencies above pi: Piller & Martin, IEEE Trans. Antennas Propag. 46, 1126 (1998).
Radial filtered_tensor(double k, double distance);

/// G times the ratio that the filter has in the static limit.
Radial statically_filtered_tensor(double k, double distance);

/// The point dipole's static part, and the rest of G filtered.
Radial dynamically_filtered_tensor(double k, double distance);

/// The static tensor of a Gaussian cloud, given the cloud's `density` at the point.
Radial gaussian_tensor(double width, double distance, double density);

}  // namespace aureole
