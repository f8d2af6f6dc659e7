#include "shapes/features.hpp"

#include <algorithm>
#include <limits>

namespace aureole {
namespace {

constexpr double no_length = std::numeric_limits<double>::infinity();
constexpr int lines_across = 15;  // odd, so that one passes through the centre
constexpr int samples_on_line = 128, feature_bisections = 8;

/// Bisects between two places of different domains, which also finds any thin layer that lies between them.
void add_entries(const Probe& probe, DomainEntry low, DomainEntry high, int depth, std::vector<DomainEntry>& entries) {
  if (low.domain == high.domain) return;
  const double middle = (low.at + high.at) / 2;
  if (depth == 0) return entries.push_back({middle, high.domain});
  const DomainEntry between{middle, probe.at(middle)};
  add_entries(probe, low, between, depth - 1, entries);
  add_entries(probe, between, high, depth - 1, entries);
}

/// A volume, and the shadows of its surface along the three axes, counted once for each time that a line enters it.
struct ChordSums {
  double volume = 0;
  Vec3 shadows;

  /// A sphere's surface is 4 times its shadow, and a plate's twice. This formula is right for the first, and within
  /// 15% for the second.
  double mean_chord() const { return volume == 0 ? 0 : std::sqrt(3) * volume / length(shadows); }
};

}  // namespace

std::vector<DomainEntry> entries_on_line(const Shape& shape, const Vec3& point, int axis, int steps, int bisections) {
  const Probe probe(shape, point, axis);
  const double step = shape.extent[axis] / steps;
  std::vector<DomainEntry> entries;
  DomainEntry last{-(steps + 2) * step / 2, outside};
  for (int i = 0; i <= steps + 1; ++i) {
    const DomainEntry next{last.at + step, i > steps ? outside : probe.at(last.at + step)};
    add_entries(probe, last, next, bisections, entries);
    last = next;
  }
  return entries;
}

Features probe_features(const Shape& shape) {
  std::vector<ChordSums> sums(shape.domains + 1);  // the first is for the whole body
  double narrowest_gap = no_length;
  for (int axis = 0; axis < 3; ++axis) {
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    const double area = shape.extent[u] * shape.extent[v] / square(lines_across);
    for (int line = 0; line < square(lines_across); ++line) {
      const int column = line % lines_across, row = line / lines_across;
      Vec3 point;
      point[u] = shape.extent[u] * ((column + 0.5) / lines_across - 0.5);
      point[v] = shape.extent[v] * ((row + 0.5) / lines_across - 0.5);
      const std::vector<DomainEntry> entries = entries_on_line(shape, point, axis, samples_on_line, feature_bisections);
      for (std::size_t i = 0; i + 1 < entries.size(); ++i) {
        const double stretch = entries[i + 1].at - entries[i].at;
        if (entries[i].domain == outside) {
          narrowest_gap = std::min(narrowest_gap, stretch);
          continue;
        }
        sums[entries[i].domain].volume += stretch * area / 3;
        sums[entries[i].domain].shadows[axis] += area;
        sums[0].volume += stretch * area / 3;
        if (i == 0 || entries[i - 1].domain == outside) sums[0].shadows[axis] += area;
      }
    }
  }
  Features features{shape.volume.value_or(sums[0].volume), sums[0].mean_chord(), {}, narrowest_gap};
  for (std::size_t domain = 1; domain < sums.size(); ++domain) {
    constexpr double negligible_share = 1e-5;  // such as that of a core of no size
    features.domain_chords.push_back(sums[domain].volume > negligible_share * sums[0].volume ? sums[domain].mean_chord()
                                                                                             : 0);
  }
  return features;
}

double distance_to_surface(const Shape& shape, const Vec3& point) {
  double nearest = no_length;
  for (int axis = 0; axis < 3; ++axis) {
    for (const DomainEntry& entry : entries_on_line(shape, point, axis, samples_on_line, feature_bisections))
      nearest = std::min(nearest, std::abs(entry.at - point[axis]));
  }
  // A point off a corner meets nothing along the axes, so the way to the centre is tried too.
  const int own = Probe(shape, point, 0).at(point.x);
  for (int i = 1; i <= samples_on_line; ++i) {
    const Vec3 nearer = (1 - double(i) / samples_on_line) * point;
    if (Probe(shape, nearer, 0).at(nearer.x) != own) return std::min(nearest, length(point - nearer));
  }
  return nearest;
}

}  // namespace aureole
