#include "model/size_quadrature.hpp"

#include <algorithm>

namespace aureole {
namespace {

constexpr Index cubic_nodes = 4;

/// So many of all the sizes, from `first` on or as near to that as they fit.
Range window_of(Index first, Index count, Index sizes) {
  const Index begin = std::clamp<Index>(first, 0, std::max<Index>(sizes - count, 0));
  return {begin, std::min(begin + count, sizes)};
}

}  // namespace

SizeQuadrature::SizeQuadrature(const SizeDistribution& distribution, std::span<const double> radii)
    : radii_(std::from_range, radii), logarithms_(radii.size()), shares_(radii.size()) {
  std::ranges::transform(radii, logarithms_.begin(), [](double r) { return std::log(r); });
  constexpr double rounding = 1e-9;
  for (const auto& [radius, share] : distribution.samples()) {
    const Index next = std::ranges::lower_bound(radii, radius * (1 - rounding)) - radii.begin();
    if (next < std::ssize(radii) && radii[next] < radius * (1 + rounding)) {
      shares_[next] += share;
    } else if (next == 0 || next == std::ssize(radii)) {
      outside_.push_back({radius, share});
    } else {
      is_exact_ = false;
      for (const Term& term : interpolation(radius, window_of(next - 2, cubic_nodes, std::ssize(radii)), {}))
        shares_[term.size] += share * term.weight;
    }
  }
}

/// Lagrange's.
std::vector<SizeQuadrature::Term> SizeQuadrature::interpolation(double radius, Range among,
                                                                std::optional<Index> without) const {
  const double at = std::log(radius);
  std::vector<Term> terms;
  terms.reserve(among.size());
  for (Index i = among.begin; i < among.end; ++i) {
    if (i == without) continue;
    double weight = square(radius / radii_[i]);
    for (Index j = among.begin; j < among.end; ++j) {
      if (j != i && j != without) weight *= (at - logarithms_[j]) / (logarithms_[i] - logarithms_[j]);
    }
    terms.push_back({i, weight});
  }
  return terms;
}

std::vector<SizeQuadrature::Term> SizeQuadrature::misfit(Index size) const {
  const Index sizes = std::ssize(radii_);
  if (is_exact_ || size == 0 || size == sizes - 1 || shares_[size] == 0) return {};
  std::vector<Term> terms = interpolation(radii_[size], window_of(size - 2, cubic_nodes + 1, sizes), size);
  terms.push_back({size, -1});
  for (Term& term : terms) term.weight *= shares_[size];
  return terms;
}

double SizeQuadrature::tail(bool is_upper, double power) const {
  const double end = is_upper ? radii_.back() : radii_.front();
  double weight = 0;
  for (const auto& [radius, share] : outside_) {
    if ((radius > end) == is_upper) weight += share * std::pow(radius / end, power);
  }
  return weight;
}

}  // namespace aureole
