// Quadrature over a cone of directions that lead away from the particle, through a stack.
#pragma once

#include "physics/gauss_rule.hpp"
#include "physics/stack.hpp"

namespace aureole {

/// The directions between two angles, in radians, from a unit axis.
struct Cone {
  Vec3 axis{0, 0, 1};
  double inner = 0, outer = pi;
};

/// Directions with one polar angle.
struct DirectionRing {
  double sine, cosine;
  std::vector<Complex> turns;   ///< exp(i phi).
  std::vector<double> weights;  ///< Solid angles.

  Vec3 direction(std::size_t j) const { return {sine * turns[j].real(), sine * turns[j].imag(), cosine}; }
};

/// The integrand varies as exp(i K . r), for r up to so far sideways and vertically.
struct Reach {
  double lateral, vertical;
};

/// The integrand may also hold the stack's coefficients, which have kinks at the horizon and at critical angles, and
/// narrow peaks at leaky modes. It may have kinks of its own at some polar angles. No direction leads into a mirror.
/// The error is about 1e-7.
std::vector<DirectionRing> direction_rings(const Stack& stack, double k, const Cone& cone, const Reach& reach,
                                           std::span<const double> own_kinks = {});

SphereNodes nodes_of(std::span<const DirectionRing> rings);

}  // namespace aureole
