#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "parallel/threads.hpp"
#include "physics/interaction.hpp"

namespace aureole {

/// A static Green's tensor that is an exact projector on the lattice. Unlike the point dipoles' it has no spurious
/// modes for a large or negative permittivity to excite.
///
/// In Fourier space it is -4 pi T T^T / (T . T), where T_a depends on q_a alone and has a pole at the zone's edge. For
/// T_a = tan(q_a / 2) it is that of the rotated finite-difference grid: Willot, C. R. Mecanique 343, 232 (2015). The
/// band-limited T_a follows the continuum's q_a over most of the zone. Writing 1/(T . T) as the integral of
/// exp(-s T . T) over s separates the axes, which gives the infinite lattice's tensor on a box of any shape, to 1e-6.
class LatticeGreen {
 public:
  /// On voxels with other sides d_a, T_a is divided by d_a.
  explicit LatticeGreen(StaticProjector projector = StaticProjector::finite_difference, const Vec3& sides = {1, 1, 1})
      : projector_(projector), sides_(sides) {}
  bool is_for(StaticProjector projector, const Vec3& sides) const { return projector == projector_ && sides == sides_; }

  /// It does not depend on the wavelength, so its values at offsets below this are kept.
  static constexpr Index stored_side = 128;
  static double stored_bytes(const Int3& extent);

  /// Gets ready for the offsets below `extent`.
  void cover(const Int3& extent, Threads& threads);
  /// Also keeps their values, for a caller that will ask for each row again.
  void store(const Int3& extent, Threads& threads);

  /// What a device needs to find a cubic lattice's values: by node, then offset, the three moments and the node's
  /// weight.
  std::vector<std::array<double, 4>> separated() const;
  Index nodes() const { return nodes_; }

  /// Adds this tensor less the static point dipole's at (0, y, z), (1, y, z) and so on. At the origin it adds
  /// what the self-term has beyond the -4 pi / 3 of a cube.
  void correct_row(Index y, Index z, std::span<Sym3> values) const;

 private:
  using Values = std::array<float, 6>;
  /// By offset x and node s: the means over q of T^p exp(-s T^2) cos(q x) for p = 0 and 2, and with sin(q x) for p = 1.
  using Moments = std::array<std::vector<double>, 3>;

  Index row_number(Index y, Index z) const { return z * std::min(extent_, stored_side) + y; }
  void choose_nodes(Index extent);
  Moments take_moments(double side, Threads& threads) const;
  /// From x = first on.
  void compute(Index first, Index y, Index z, std::span<Values> values) const;

  StaticProjector projector_;
  Vec3 sides_;
  Index extent_ = 0, nodes_ = 0;
  Index exact_extent_ = 0;  // beyond it, the tensor lacks a faint term that alternates from voxel to voxel
  std::vector<double> exponents_, weights_;  // the nodes s, and theirs
  std::array<Moments, 3> moments_;           // by axis
  std::vector<std::vector<Values>> stored_;  // by z, y and x
};

}  // namespace aureole
