#include "physics/direction_rule.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace aureole {
namespace {

constexpr int nodes_per_arc = 16;
constexpr double radians_per_arc = 24;  // of phase, which so many Gauss nodes integrate to 1e-8
constexpr double max_directions = 3e7;

/// The harmonics that projections across the direction add.
constexpr double polarization_harmonics = 6;

std::vector<Node> angles_in(const PolarPanel& panel, const std::vector<Node>& rule) {
  const auto& [middle, half, from, to] = panel;
  std::vector<Node> nodes;
  nodes.reserve(rule.size());
  for (const auto [point, weight] : rule) {
    const Complex turn = cis(pi / 2 * ((from + to) / 2 + (to - from) * point));
    nodes.push_back({middle + half * turn.imag(), weight * (to - from) * half * pi / 2 * turn.real()});
  }
  return nodes;
}

/// Halves panels until they follow a stack's coefficients.
class PanelSplitter {
 public:
  PanelSplitter(const Stack& stack, double k) : stack_(stack), k_(k), rule_(gauss_rule(nodes_per_arc)) {}

  void add(const PolarPanel& panel, std::vector<PolarPanel>& all) const {
    stack_.is_uniform() ? all.push_back(panel) : refine(panel, gauge(panel), 0, all);
  }

 private:
  /// The integrals of the coefficients, which show a narrow peak from afar, and of their squares.
  using Gauge = std::pair<Complex, double>;

  Gauge gauge(const PolarPanel& panel) const {
    const bool from_below = panel.middle > pi / 2;
    const int entry = from_below ? stack_.last() : 0;
    Gauge sums;
    for (const auto [theta, weight] : angles_in(panel, rule_)) {
      const Complex kappa = k_ * stack_.media()[entry].index * std::abs(std::cos(theta));
      const SP r = stack_.fresnel(stack_.normals(k_, entry, kappa), entry, from_below).r;
      sums.first += weight * (r.s + 0.7 * r.p);  // r_s + r_p vanishes at normal incidence
      sums.second += weight * (std::norm(1.0 + r.s) + std::norm(1.0 + r.p));
    }
    return sums;
  }

  void refine(const PolarPanel& panel, const Gauge& coarse, int depth, std::vector<PolarPanel>& all) const {
    constexpr int max_depth = 16;
    const auto [first, second] = panel.halves();
    const Gauge left = gauge(first), right = gauge(second);
    const double error =
        std::abs(coarse.first - left.first - right.first) + std::abs(coarse.second - left.second - right.second);
    if (error < 1e-7 * panel.half * (panel.to - panel.from) + 1e-12 || depth == max_depth) return all.push_back(panel);
    refine(first, left, depth + 1, all);
    refine(second, right, depth + 1, all);
  }

  const Stack& stack_;
  double k_;
  std::vector<Node> rule_;
};

double tilt_of(const Cone& cone) { return std::atan2(std::hypot(cone.axis.x, cone.axis.y), cone.axis.z); }

/// No wave that leaves at this polar angle is shorter.
double outer_wavenumber(const Stack& stack, double k, double theta) {
  return k * std::max(1.0, stack.media()[theta > pi / 2 ? stack.last() : 0].index.real());
}

void require_few_directions(double count) {
  if (count > max_directions)
    throw Error("the light or its detector spans too many wavelengths for an integral over directions");
}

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

std::vector<PolarPanel> polar_panels(const Stack& stack, double k, const Cone& cone, const Reach& reach,
                                     std::span<const double> own_kinks) {
  const double tilt = tilt_of(cone);
  std::vector<double> kinks = polar_kinks(stack, cone, tilt);
  kinks.append_range(own_kinks);
  std::ranges::sort(kinks);
  const PanelSplitter splitter(stack, k);
  std::vector<PolarPanel> all;
  for (std::size_t i = 1; i < kinks.size(); ++i) {
    const double middle = (kinks[i - 1] + kinks[i]) / 2, half = (kinks[i] - kinks[i - 1]) / 2;
    if (half < 1e-12 || (middle > pi / 2 && stack.ends_in_mirror()) ||
        half_arc(middle, tilt, cone.outer) <= half_arc(middle, tilt, cone.inner))
      continue;
    const double rate =
        outer_wavenumber(stack, k, middle) * std::hypot(reach.lateral, reach.vertical) + polarization_harmonics;
    require_few_directions(square(rate * half) / 25);
    const int count = 1 + int(pi * half * rate / radians_per_arc);
    for (int j = 0; j < count; ++j) splitter.add({middle, half, 2.0 * j / count - 1, 2.0 * (j + 1) / count - 1}, all);
  }
  return all;
}

std::vector<DirectionRing> direction_rings(const Stack& stack, double k, const Cone& cone, const Reach& reach,
                                           std::span<const double> own_kinks) {
  const std::vector<Node> rule = gauss_rule(nodes_per_arc);
  const double tilt = tilt_of(cone), azimuth = std::atan2(cone.axis.y, cone.axis.x);
  std::vector<DirectionRing> rings;
  double count = 0;
  for (const PolarPanel& panel : polar_panels(stack, k, cone, reach, own_kinks)) {
    for (const auto [theta, weight] : angles_in(panel, rule)) {
      DirectionRing& ring = rings.emplace_back(std::sin(theta), std::cos(theta));
      const double radians = outer_wavenumber(stack, k, panel.middle) * ring.sine * reach.lateral;
      const double from = half_arc(theta, tilt, cone.inner), to = half_arc(theta, tilt, cone.outer);
      if (from == 0 && to == pi) {
        const Index quarter = ceil_div(Index(radians + 5.5 * std::cbrt(radians) + polarization_harmonics) + 1, 4);
        ring.turns.resize(4 * quarter);
        for (Index j = 0; j < 4 * quarter; ++j) {
          ring.turns[j] =
              j < quarter ? cis(pi / 2 * double(j) / double(quarter)) : imaginary_unit * ring.turns[j - quarter];
        }
        ring.weights.assign(4 * quarter, weight * ring.sine * pi / 2 / double(quarter));
      } else {
        const int arcs = 1 + int((to - from) * (radians + polarization_harmonics) / radians_per_arc);
        const double width = (to - from) / arcs;
        for (int j = 0; j < arcs; ++j) {
          for (const Node& node : rule) {
            for (const double side : {-1, 1}) {
              ring.turns.push_back(cis(azimuth + side * (from + width * (j + 0.5 + node.point))));
              ring.weights.push_back(weight * ring.sine * width * node.weight);
            }
          }
        }
      }
      require_few_directions(count += double(ring.turns.size()));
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
