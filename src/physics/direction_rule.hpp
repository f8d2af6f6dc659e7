// Quadrature over a cone of directions that lead away from the particle, through a stack.
#pragma once

#include <algorithm>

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

/// Polar angles between two kinks are theta = middle + half sin(pi t / 2), which smooths both ends of -1 < t < 1. This
/// is a part of that range of t.
struct PolarPanel {
  double middle, half, from, to;

  /// At a place from 0 to 1 in the panel, and the inverse.
  double theta(double place) const { return middle + half * std::sin(pi / 2 * (from + place * (to - from))); }
  double place_of(double theta) const {
    return (2 / pi * std::asin(std::clamp((theta - middle) / half, -1.0, 1.0)) - from) / (to - from);
  }
  std::array<PolarPanel, 2> halves() const {
    return {{{middle, half, from, (from + to) / 2}, {middle, half, (from + to) / 2, to}}};
  }
};

/// Ascending panels, on each of which 16 Gauss nodes serve direction_rings.
std::vector<PolarPanel> polar_panels(const Stack& stack, double k, const Cone& cone, const Reach& reach,
                                     std::span<const double> own_kinks = {});

/// The integrand may also hold the stack's coefficients, which have kinks at the horizon and at critical angles, and
/// narrow peaks at leaky modes. It may have kinks of its own at some polar angles. No direction leads into a mirror.
/// The error is about 1e-7.
std::vector<DirectionRing> direction_rings(const Stack& stack, double k, const Cone& cone, const Reach& reach,
                                           std::span<const double> own_kinks = {});

SphereNodes nodes_of(std::span<const DirectionRing> rings);

}  // namespace aureole
