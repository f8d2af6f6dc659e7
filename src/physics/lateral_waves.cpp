#include "physics/lateral_waves.hpp"

#include <algorithm>
#include <ranges>

#include "physics/gauss_rule.hpp"

namespace aureole {
namespace {

constexpr int lateral_panel_nodes = 10;
constexpr double largest_panel_phase = 10;

double share_within(double component, double cutoff) {
  if (is_on_edge(component, cutoff)) return 0.5;
  return std::abs(component) < cutoff ? 1 : 0;
}

/// The corners of the panels from 0 to the cutoff, for the row whose own component is `along`.
std::vector<Complex> path_across(double along, const WaveBounds& bounds, int across) {
  const double cutoff = bounds.cutoff[across], width = bounds.extent[across] + 1;
  const double widest = largest_panel_phase / width, clear = 1.3 * bounds.singular_to;
  std::vector<Complex> corners{0};
  double nearest_singularity = -std::abs(along) / 2;  // as a place on the real axis that is about as far
  if (std::abs(along) < clear) {
    // Near an anomaly the singularities close in on zero along either axis, so the path leaves it by the diagonal.
    const double depth = std::min({2 / std::max(width, bounds.extent.z), clear / 2, cutoff / 4});
    const double last = std::min(clear, cutoff - depth);
    constexpr int finest = 10;
    for (int level = finest; level >= 0; --level) corners.push_back(depth / std::pow(4, level) * Complex{1, -1});
    while (corners.back().real() < last)
      corners.emplace_back(std::min(last, corners.back().real() + 2 * depth), -depth);
    corners.emplace_back(last + depth);
    nearest_singularity = bounds.singular_to < last ? bounds.singular_to : 0;
  }
  // The lattice's static tensor also varies quickly near the zone's edge.
  constexpr double finest_at_edge = 0.01;
  for (double at = corners.back().real(); at < cutoff;) {
    const double to_edge = std::max(0.7 * (cutoff - at), finest_at_edge * cutoff);
    at = std::min(cutoff, at + std::min({widest, 1.5 * (at - nearest_singularity), to_edge}));
    corners.emplace_back(at);
  }
  return corners;
}

LateralWaves waves_of_one_period(const PeriodicCell& cell, const WaveBounds& bounds) {
  const int axis = cell.axis();
  const std::vector<Node> rule = gauss_rule(lateral_panel_nodes);
  LateralWaves all{axis, {}};
  for (const Vec3& q : cell.wavevectors(1.01 * bounds.cutoff[axis])) {
    const double weight = share_within(q[axis], bounds.cutoff[axis]) / (2 * pi * cell.measure());
    if (weight == 0) continue;
    LateralWaves::Row& row = all.rows.emplace_back(q[axis]);
    const std::vector<Complex> corners = path_across(q[axis], bounds, 1 - axis);
    for (const auto [from, to] : std::views::pairwise(corners)) {
      for (const Node& node : rule) {
        for (const double sign : {1, -1})
          row.waves.push_back(
              {sign * ((from + to) / 2.0 + node.point * (to - from)), weight * node.weight * (to - from)});
      }
    }
  }
  return all;
}

LateralWaves in_rows_along(int axis, std::vector<Vec3> wavevectors, const Vec3& cutoff, double area) {
  std::ranges::sort(wavevectors, {}, [axis](const Vec3& q) { return q[axis]; });
  LateralWaves all{axis, {}};
  for (const Vec3& q : wavevectors) {
    const double weight = share_within(q.x, cutoff.x) * share_within(q.y, cutoff.y) / area;
    if (weight == 0) continue;
    if (all.rows.empty() || q[axis] - all.rows.back().along > 1e-13 * cutoff[axis]) all.rows.emplace_back(q[axis]);
    all.rows.back().waves.push_back({q[1 - axis], weight});
  }
  return all;
}

}  // namespace

LateralWaves lateral_waves(const PeriodicCell& cell, const WaveBounds& bounds) {
  if (cell.periods() == 1) return waves_of_one_period(cell, bounds);
  const std::vector<Vec3> wavevectors = cell.wavevectors(1.01 * std::hypot(bounds.cutoff.x, bounds.cutoff.y));
  LateralWaves by_x = in_rows_along(0, wavevectors, bounds.cutoff, cell.measure()),
               by_y = in_rows_along(1, wavevectors, bounds.cutoff, cell.measure());
  return by_x.rows.size() <= by_y.rows.size() ? std::move(by_x) : std::move(by_y);
}

}  // namespace aureole
