#pragma once

#include <span>
#include <vector>

#include "core/types.hpp"

namespace aureole {

/// The static Green's tensor of the rotated finite-difference grid: Willot, C. R. Mecanique 343, 232 (2015). Unlike the
/// point dipoles' it is an exact projector, so it has no spurious modes for a large or negative permittivity to excite.
///
/// In Fourier space it is -4 pi T T^T / (T . T) with T_a = tan(q_a / 2). Writing 1/(T . T) as the integral of
/// exp(-s T . T) over s separates the axes, which gives the infinite lattice's tensor on a box of any shape, to 1e-6.
class LatticeGreen {
 public:
  /// For offsets below this.
  explicit LatticeGreen(Index extent);

  /// Adds this tensor less the static point dipole's at (0, y, z), (1, y, z) and so on; nothing at the origin.
  void correct_row(Index y, Index z, std::span<Sym3> values) const;

 private:
  Index nodes_;
  /// By offset x and node s: the means over q of T^p exp(-s T^2) cos(q x) for p = 0 and 2, and with sin(q x) for p = 1.
  std::array<std::vector<double>, 3> moments_;
  std::vector<double> weights_;
};

}  // namespace aureole
