#include "shapes/probing.hpp"

#include <algorithm>

#include "shapes/axes.hpp"
#include "shapes/features.hpp"

namespace aureole {
namespace {

/// From a point inside, climbs to the top of its part of the body in the direction frame[2]. Each step looks, on a
/// circle across that direction, for a place where the body is higher.
double climb_from(const Shape& shape, const Axes& frame, Vec3 point) {
  constexpr int trials = 24, halvings = 14, max_steps = 400;
  constexpr double golden_angle = 2 * pi / square(std::numbers::phi), least_rise = 1e-9;
  const double diagonal = length(shape.extent);
  const auto is_inside = [&](const Vec3& at, double rise) { return domain_of(shape, at + rise * frame[2]) != outside; };
  const auto rise_from = [&](const Vec3& at, double step) {
    double rise = 0;
    while (is_inside(at, rise + step)) rise += step;
    while ((step /= 2) > least_rise) rise += is_inside(at, rise + step) ? step : 0;
    return at + rise * frame[2];
  };
  point = rise_from(point, diagonal / 64);
  double radius = diagonal / 8, angle = 0;
  for (int step = 0, halved = 0; step < max_steps && halved < 2 * halvings; ++step) {
    bool has_risen = false;
    for (int trial = 0; trial < trials && !has_risen; ++trial) {
      const Complex aside = radius * cis(angle += golden_angle);
      const Vec3 next = point + out_of(frame, Vec3{aside.real(), aside.imag(), 4 * least_rise});
      has_risen = is_inside(next, 0);
      if (has_risen) point = rise_from(next, radius);
    }
    radius *= has_risen ? std::numbers::sqrt2 : 0.5;
    halved += has_risen ? -1 : 2;
  }
  return dot(point, frame[2]);
}

/// Climbs from the highest of these inner points that are not neighbours.
double searched_reach(const Shape& shape, const Axes& frame, std::vector<Vec3> inner) {
  constexpr int starts = 4;
  const double neighbourhood = length(shape.extent) / 6;
  double reach = -length(shape.extent);
  for (int start = 0; start < starts && !inner.empty(); ++start) {
    const Vec3 highest = std::ranges::max(inner, {}, [&](const Vec3& point) { return dot(point, frame[2]); });
    reach = std::max(reach, climb_from(shape, frame, highest));
    std::erase_if(inner, [&](const Vec3& point) { return length(point - highest) < neighbourhood; });
  }
  return reach;
}

}  // namespace

int domain_of(const Shape& shape, const Vec3& point) {
  for (int axis = 0; axis < 3; ++axis) {
    if (2 * std::abs(point[axis]) > shape.extent[axis]) return outside;
  }
  return shape.domain_at ? shape.domain_at(point) : shape.on_line(point, 0)(point.x);
}

std::vector<Vec3> landmarks_on_lines(const Shape& shape, int lines_across) {
  constexpr int bisections = 16;
  constexpr std::array offsets{0.4142, 0.6180};  // so that no line lies in a face, or mirrors another
  std::vector<Vec3> landmarks;
  for (int axis = 0; axis < 3; ++axis) {
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    for (int line = 0; line < square(lines_across); ++line) {
      const int column = line % lines_across, row = line / lines_across;
      Vec3 point;
      point[u] = shape.extent[u] * ((column + offsets[0]) / lines_across - 0.5);
      point[v] = shape.extent[v] * ((row + offsets[1]) / lines_across - 0.5);
      for (const DomainEntry& entry : entries_on_line(shape, point, axis, 3 * lines_across, bisections)) {
        for (const double side : {-landmark_margin, landmark_margin})
          landmarks.emplace_back(point)[axis] = entry.at + side * shape.extent[axis];
      }
    }
  }
  return landmarks;
}

std::vector<Vec3> landmarks_of(const Shape& shape) {
  constexpr int few_lines = 8;
  return shape.landmarks ? shape.landmarks() : landmarks_on_lines(shape, few_lines);
}

std::pair<Vec3, Vec3> limits_along(const Shape& shape, const Axes& axes) {
  std::vector<Vec3> inner;
  if (!shape.reach) {
    inner = landmarks_of(shape);
    std::erase_if(inner, [&](const Vec3& point) { return domain_of(shape, point) == outside; });
    if (inner.empty()) throw Error("the body is empty");
  }
  const auto reach = [&](int axis, double sign) {
    const Axes frame{axes.at((axis + 1) % 3), axes.at((axis + 2) % 3), sign * axes.at(axis)};
    return shape.reach ? shape.reach(frame[2]) : searched_reach(shape, frame, inner);
  };
  return {{-reach(0, -1), -reach(1, -1), -reach(2, -1)}, {reach(0, 1), reach(1, 1), reach(2, 1)}};
}

Symmetry find_symmetry(const Shape& shape) {
  const std::vector<Vec3> landmarks = landmarks_of(shape);
  const auto keeps = [&](const Axes& map) {
    return std::ranges::all_of(
        landmarks, [&](const Vec3& point) { return domain_of(shape, point) == domain_of(shape, out_of(map, point)); });
  };
  const auto [x, y, z] = unturned;
  return {keeps({-x, y, z}), keeps({x, -y, z}), keeps({x, y, -z}), shape.extent.y == 1 && keeps({y, -x, z})};
}

EvenSample even_sample(const Shape& shape) {
  constexpr Index enough_hits = 50'000, most_points = 4'000'000;
  std::vector<Vec3> inner;
  Index points = 0;
  for (Vec3 point; std::ssize(inner) < enough_hits && points < most_points; ++points) {
    point = point + even_stride;
    for (int axis = 0; axis < 3; ++axis) point[axis] -= point[axis] > 0.5 ? 1 : 0;
    if (domain_of(shape, elementwise(point, shape.extent)) != outside)
      inner.push_back(elementwise(point, shape.extent));
  }
  const double volume = product(shape.extent) * double(inner.size()) / double(points);
  return {std::move(inner), volume};
}

double volume_of(const Shape& shape) { return shape.volume ? *shape.volume : even_sample(shape).volume; }

}  // namespace aureole
