#include "observables/tilt_rule.hpp"

#include <algorithm>

#include "physics/gauss_rule.hpp"
#include "physics/wigner.hpp"

namespace aureole {
namespace {

/// <P_j(cos b)> for j up to `top`.
std::vector<double> tilt_moments(double tilt, double spread, int top) {
  std::vector<double> moments(top + 1), legendre(top + 1);
  constexpr double least_spread = 1e-9;  // below which the nodes would round to the tilt
  if (spread < least_spread) {
    wigner_d(0, 0, tilt, moments);
    return moments;
  }
  constexpr double reach_in_spreads = 8;
  constexpr int nodes_for_gaussian = 48;
  const double low = std::max(0.0, tilt - reach_in_spreads * spread),
               high = std::min(pi, tilt + reach_in_spreads * spread);
  for (const auto [point, weight] : gauss_rule(top + nodes_for_gaussian)) {
    const double angle = std::lerp(low, high, point + 0.5);
    const double share = weight * std::sin(angle) * std::exp(-square((angle - tilt) / spread) / 2);
    wigner_d(0, 0, angle, legendre);
    for (int j = 0; j <= top; ++j) moments[j] += share * legendre[j];
  }
  const double total = moments.front();
  for (double& moment : moments) moment /= total;
  return moments;
}

}  // namespace

TiltRule::TiltRule(double tilt, double spread, std::span<const double> zeniths, int top, int harmonics)
    : harmonics_(harmonics) {
  const Index count = std::ssize(zeniths);
  if (tilt == 0 && spread == 0 && count <= top) {  // an upright axis is seen at the zenith angles themselves
    rings_.assign(zeniths.begin(), zeniths.end());
    weights_.resize(place(count, 0, 0));
    for (Index i = 0; i < count; ++i) std::fill_n(&weights_[place(i, i, 0)], harmonics + 1, 1);
    return;
  }
  const std::vector<Node> nodes = gauss_rule(top + 1);
  rings_.reserve(nodes.size());
  for (const Node& node : nodes) rings_.push_back(std::acos(2 * node.point));
  weights_.resize(place(count, 0, 0));
  const std::vector<double> moments = tilt_moments(tilt, spread, top);
  std::vector<std::vector<double>> at_zeniths(count, std::vector<double>(top + 1));
  std::vector<double> at_ring(top + 1);
  for (int q = 0; q <= harmonics; ++q) {
    for (Index i = 0; i < count; ++i) wigner_d(q, 0, zeniths[i], at_zeniths[i]);
    for (Index ring = 0; ring <= top; ++ring) {
      wigner_d(q, 0, rings_[ring], at_ring);
      for (Index i = 0; i < count; ++i) {
        for (int j = q; j <= top; ++j)
          weights_[place(i, ring, q)] += nodes[ring].weight * (2 * j + 1) * moments[j] * at_ring[j] * at_zeniths[i][j];
      }
    }
  }
}

}  // namespace aureole
