#pragma once

#include "model/ensemble.hpp"

namespace aureole {

/// The mean over a distribution of a result f that is known at some radii. Between them f / r^2 is taken for the cubic
/// in ln r through the nearest four, so the radii may lie in any steps, and the distribution may be narrower than one.
class SizeQuadrature {
 public:
  struct Term {
    Index size;  ///< Among the radii.
    double weight;
  };

  /// The radii ascend.
  SizeQuadrature(const SizeDistribution& distribution, std::span<const double> radii);

  /// The weight of each radius.
  const std::vector<double>& shares() const { return shares_; }
  /// Whether the particles have no other radii than these.
  bool is_exact() const { return is_exact_; }
  /// A size's share, times what its neighbours fail to foretell of its f. It is the part of the mean that is in doubt
  /// there, whether f is smooth or has resonances that the radii do not resolve. Empty at the two ends.
  std::vector<Term> misfit(Index size) const;
  /// What the first or the last radius would weigh besides, if f went on beyond it as this power of r.
  double tail(bool is_upper, double power) const;

 private:
  std::vector<Term> interpolation(double radius, Range among, std::optional<Index> without) const;

  std::vector<double> radii_, logarithms_, shares_;
  std::vector<SizeDistribution::Bin> outside_;
  bool is_exact_ = true;
};

}  // namespace aureole
