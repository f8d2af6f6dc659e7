#include "physics/direction_rule.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace aureole {
namespace {

constexpr int nodes_per_arc = 16;
constexpr double radians_per_arc = 24;  // of phase, which so many Gauss nodes integrate to 1e-8
constexpr double max_directions = 3e7;

/// The polar angles between two kinks: theta = middle + half sin(pi t / 2), which smooths both ends of -1 < t < 1.
class PolarPiece {
 public:
  PolarPiece(const Stack& stack, double k, double from, double to, const std::vector<Node>& rule)
      : stack_(stack), k_(k), middle_((from + to) / 2), half_((to - from) / 2), rule_(rule) {}

  /// For a phase that changes by at most `rate` per radian.
  std::vector<Node> nodes(double rate) const {
    std::vector<Node> all;
    const int panels = 1 + int(pi * half_ * rate / radians_per_arc);
    for (int i = 0; i < panels; ++i) refine(2.0 * i / panels - 1, 2.0 * (i + 1) / panels - 1, 0, all);
    return all;
  }

 private:
  std::vector<Node> panel(double from, double to) const {
    std::vector<Node> nodes;
    for (const auto [point, weight] : rule_) {
      const Complex turn = cis(pi / 2 * ((from + to) / 2 + (to - from) * point));
      nodes.push_back({middle_ + half_ * turn.imag(), weight * (to - from) * half_ * pi / 2 * turn.real()});
    }
    return nodes;
  }

  /// The integrals of the stack's coefficients, which show a narrow peak from afar, and of their squares.
  std::pair<Complex, double> gauge(const std::vector<Node>& nodes) const {
    const bool from_below = middle_ > pi / 2;
    const int entry = from_below ? stack_.last() : 0;
    std::pair<Complex, double> sums;
    for (const auto [theta, weight] : nodes) {
      const Complex kappa = k_ * stack_.media()[entry].index * std::abs(std::cos(theta));
      const SP r = stack_.fresnel(stack_.normals(k_, entry, kappa), entry, from_below).r;
      sums.first += weight * (r.s + 0.7 * r.p);
      sums.second += weight * (std::norm(1.0 + r.s) + std::norm(1.0 + r.p));
    }
    return sums;
  }

  void refine(double from, double to, int depth, std::vector<Node>& all) const {
    constexpr int max_depth = 16;
    const double middle = (from + to) / 2;
    const std::vector<Node> whole = panel(from, to);
    if (stack_.is_uniform()) return all.append_range(whole);
    const auto coarse = gauge(whole), left = gauge(panel(from, middle)), right = gauge(panel(middle, to));
    const double error =
        std::abs(coarse.first - left.first - right.first) + std::abs(coarse.second - left.second - right.second);
    if (error < 1e-7 * half_ * (to - from) + 1e-12 || depth == max_depth) {
      all.insert(all.end(), whole.begin(), whole.end());
    } else {
      refine(from, middle, depth + 1, all);
      refine(middle, to, depth + 1, all);
    }
  }

  const Stack& stack_;
  double k_, middle_, half_;
  const std::vector<Node>& rule_;
};

std::vector<double> polar_kinks(const Stack& stack, const Cone& cone, double tilt) {
  std::vector<double> kinks{0, pi};
  if (!stack.is_uniform()) {
    kinks.push_back(pi / 2);
    const double top = stack.media().front().index.real(), lowest = stack.media().back().index.real();
    if (!stack.ends_in_mirror() && lowest > 0 && lowest != top)
      kinks.push_back(lowest < top ? std::asin(lowest / top) : pi - std::asin(top / lowest));
  }
  for (const double rim : {cone.inner, cone.outer}) {
    if (rim > 0 && rim < pi) kinks.insert(kinks.end(), {std::abs(tilt - rim), pi - std::abs(pi - tilt - rim)});
  }
  return kinks;
}

/// Half of the arc of a ring that lies within `rim` of an axis with this tilt.
double half_arc(double theta, double tilt, double rim) {
  if (rim <= std::abs(theta - tilt)) return 0;
  if (rim >= pi - std::abs(pi - theta - tilt)) return pi;
  const double cosine = (std::cos(rim) - std::cos(theta) * std::cos(tilt)) / (std::sin(theta) * std::sin(tilt));
  return std::acos(std::clamp(cosine, -1.0, 1.0));
}

}  // namespace

std::vector<DirectionRing> direction_rings(const Stack& stack, double k, const Cone& cone, const Reach& reach,
                                           std::span<const double> own_kinks) {
  const std::vector<Node> rule = gauss_rule(nodes_per_arc);
  const double tilt = std::atan2(std::hypot(cone.axis.x, cone.axis.y), cone.axis.z);
  const double azimuth = std::atan2(cone.axis.y, cone.axis.x);
  std::vector<double> kinks = polar_kinks(stack, cone, tilt);
  kinks.append_range(own_kinks);
  std::ranges::sort(kinks);
  std::vector<DirectionRing> rings;
  double count = 0;
  for (std::size_t i = 1; i < kinks.size(); ++i) {
    const double middle = (kinks[i - 1] + kinks[i]) / 2;
    const bool is_below = middle > pi / 2;
    if (kinks[i] - kinks[i - 1] < 1e-12 || (is_below && stack.ends_in_mirror()) ||
        half_arc(middle, tilt, cone.outer) <= half_arc(middle, tilt, cone.inner))
      continue;
    const double wavenumber = k * std::max(1.0, stack.media()[is_below ? stack.last() : 0].index.real());
    constexpr double of_polarization = 6;  // the harmonics that projections across the direction add
    const double rate = wavenumber * std::hypot(reach.lateral, reach.vertical) + of_polarization;
    if (rate * (kinks[i] - kinks[i - 1]) > std::sqrt(max_directions) * 10)
      throw Error("the light or its detector spans too many wavelengths for an integral over directions");
    for (const auto [theta, weight] : PolarPiece(stack, k, kinks[i - 1], kinks[i], rule).nodes(rate)) {
      DirectionRing& ring = rings.emplace_back(std::sin(theta), std::cos(theta));
      const auto add = [&](double phi, double width) {
        ring.turns.push_back(cis(azimuth + phi));
        ring.weights.push_back(weight * ring.sine * width);
      };
      const double radians = wavenumber * ring.sine * reach.lateral;
      const double from = half_arc(theta, tilt, cone.inner), to = half_arc(theta, tilt, cone.outer);
      if (from == 0 && to == pi) {
        const Index steps = round_up(Index(radians + 5.5 * std::cbrt(radians) + of_polarization) + 1, 4);
        for (Index j = 0; j < steps; ++j) add(2 * pi * double(j) / double(steps), 2 * pi / double(steps));
      } else {
        const int panels = 1 + int((to - from) * (radians + of_polarization) / radians_per_arc);
        const double width = (to - from) / panels;
        for (int j = 0; j < panels; ++j) {
          for (const Node& node : rule) {
            for (const double side : {-1, 1}) add(side * (from + width * (j + 0.5 + node.point)), width * node.weight);
          }
        }
      }
      count += double(ring.turns.size());
      if (count > max_directions)
        throw Error("the light or its detector spans too many wavelengths for an integral over directions");
    }
  }
  return rings;
}

SphereNodes nodes_of(std::span<const DirectionRing> rings) {
  SphereNodes nodes;
  for (const DirectionRing& ring : rings) {
    for (std::size_t j = 0; j < ring.turns.size(); ++j) nodes.directions.push_back(ring.direction(j));
    nodes.weights.append_range(ring.weights);
  }
  return nodes;
}

}  // namespace aureole
