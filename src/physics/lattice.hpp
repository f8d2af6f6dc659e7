#pragma once

#include "core/types.hpp"

namespace aureole {

/// Physics is computed in lattice units, where the longest side of a voxel is 1, so that single precision is safe at
/// any size. Gaussian units and exp(-i w t) throughout.
struct Lattice {
  double k;  ///< The wavenumber in the host medium.
  Vec3 sides{1, 1, 1};

  double voxel_volume() const { return product(sides); }
  bool is_cubic() const { return sides == Vec3{1, 1, 1}; }
};

}  // namespace aureole
