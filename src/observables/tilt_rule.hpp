// The mean over tilts, for all directions of the light from one set of views.
//
// Let the light meet a spinning particle at the angle t from its axis. Turning the particle about the beam by r only
// turns its results, and so multiplies their harmonic q by exp(iqr). If the light has the zenith angle z, then
//
//   the density of the axis = the sum over j and q of (2j + 1) <P_j(cos tilt)> d^j_q0(t) d^j_q0(z) exp(iqr).
//
// Results of a finite degree in the Euler angles feel only the terms up to that j. So a Gauss rule in cos t is exact
// for any distribution, however narrow, and its nodes serve every z. Some of its weights are negative.
#pragma once

#include <span>
#include <vector>

#include "core/types.hpp"

namespace aureole {

/// All angles are in radians.
class TiltRule {
 public:
  /// Tilts b have the density sin b exp(-(b - tilt)^2 / 2 spread^2). Results have at most the degree `top`, and
  /// harmonics up to `harmonics`.
  TiltRule(double tilt, double spread, std::span<const double> zeniths, int top, int harmonics);

  /// The angles t at which the particle must be seen.
  const std::vector<double>& rings() const { return rings_; }
  /// Of a ring, in the harmonics q and -q of the mean at one of the zenith angles.
  double weight(Index zenith, Index ring, int q) const { return weights_[place(zenith, ring, q)]; }

 private:
  Index place(Index zenith, Index ring, int q) const {
    return (zenith * std::ssize(rings_) + ring) * (harmonics_ + 1) + q;
  }

  int harmonics_;
  std::vector<double> rings_, weights_;
};

}  // namespace aureole
