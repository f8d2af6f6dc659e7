#pragma once

#include <span>
#include <vector>

#include "core/types.hpp"

namespace aureole {

/// Wigner's d^l_mn(angle) for l from 0 to size - 1, continued to angles beyond pi. It is zero below max(|m|, |n|).
void wigner_d(int m, int n, double angle, std::span<double> by_degree);

/// The coefficients of a function in spherical harmonics with Condon and Shortley's phase are numbered like this.
constexpr Index harmonic_number(int l, int m) { return Index{l} * (l + 1) + m; }

/// Gives such coefficients as they are in a frame that is turned about the y axis.
class HarmonicTilt {
 public:
  HarmonicTilt(int top, double angle);
  double angle() const { return angle_; }
  std::vector<Complex> operator()(std::span<const Complex> coefficients) const;

 private:
  int top_;
  double angle_;
  std::vector<std::vector<double>> matrices_;  // by l, then m, then n
};

}  // namespace aureole
