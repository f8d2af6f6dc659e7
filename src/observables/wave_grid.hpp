#pragma once

#include <span>

#include "linalg/matrix.hpp"

namespace aureole {

/// Writes exp(i q x), for any real q and x in two intervals, as a weighted sum of a few waves with equally spaced q, to
/// 1e-13. The Kaiser-Bessel pair with twofold oversampling: Potts, Steidl & Tasche, in Modern Sampling Theory (2001).
class WaveGrid {
 public:
  static constexpr Index taps = 14;

  /// The positions ascend.
  WaveGrid(std::span<const double> positions, double min_q, double largest_q);

  Index nodes() const { return nodes_; }
  /// The nodes' waves, by node and then position.
  Matrix waves(std::span<const double> positions) const;
  /// Fills `taps` weights, and returns the node of the first.
  Index weigh(double q, std::span<Complex> weights) const;

 private:
  double centre_, step_, first_node_;
  Index nodes_;
};

}  // namespace aureole
