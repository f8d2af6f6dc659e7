// Stokes vectors in a basis (v, h), where v x h is the direction of propagation, as in Mishchenko, Travis & Lacis,
// Scattering, Absorption, and Emission of Light by Small Particles (2002), chapters 1 and 2:
//
//   Q = |E_v|^2 - |E_h|^2,   U = -2 Re(E_v conj(E_h)),   V = 2 Im(E_v conj(E_h)).
#pragma once

#include <algorithm>

#include "observables/scattering_matrix.hpp"

namespace aureole {

/// By rows, which are the field that comes out: vv, vh, hv and hh.
using JonesMatrix = std::array<Complex, 4>;

/// Bohren and Huffman's parallel vector is v, and their perpendicular one -h.
inline MuellerMatrix mueller_of(const JonesMatrix& j, double scale = 1) {
  return mueller_matrix({j[3], j[0], -j[1], -j[2]}, scale);
}

/// Takes a Stokes vector to the basis that is turned by this many radians from v towards h.
inline MuellerMatrix stokes_rotation(double angle) {
  const Complex turn = cis(angle);
  return mueller_of({turn.real(), turn.imag(), -turn.imag(), turn.real()});
}

/// The product a b c.
inline MuellerMatrix chained(const MuellerMatrix& a, const MuellerMatrix& b, const MuellerMatrix& c) {
  const auto times = [](const MuellerMatrix& left, const MuellerMatrix& right) {
    MuellerMatrix product{};
    for (int i = 0; i < 16; ++i) {
      for (int k = 0; k < 4; ++k) product[i] += left[i / 4 * 4 + k] * right[4 * k + i % 4];
    }
    return product;
  };
  return times(times(a, b), c);
}

inline void add_scaled(MuellerMatrix& sum, double weight, const MuellerMatrix& term) {
  for (int i = 0; i < 16; ++i) sum[i] += weight * term[i];
}

/// K = -d/dt M(1 - t area F) at t = 0, for the forward amplitudes F of FarField and area = 2 pi / k^2. M is quadratic,
/// so a central difference of any step is exact.
inline MuellerMatrix extinction_matrix(const JonesMatrix& f, double area) {
  const double step = std::max({std::abs(f[0]), std::abs(f[1]), std::abs(f[2]), std::abs(f[3])});
  if (step == 0) return {};
  MuellerMatrix matrix = mueller_of({step + f[0], f[1], f[2], step + f[3]}, area / (2 * step));
  add_scaled(matrix, -1, mueller_of({step - f[0], -f[1], -f[2], step - f[3]}, area / (2 * step)));
  return matrix;
}

}  // namespace aureole
