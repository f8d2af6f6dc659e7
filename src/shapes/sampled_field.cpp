#include "shapes/sampled_field.hpp"

#include <algorithm>

#include "shapes/compose.hpp"
#include "shapes/probing.hpp"

namespace aureole {
namespace {

/// On both sides of the level, on each edge of the lattice along x that crosses it.
std::vector<Vec3> level_landmarks(const SampledField& field, double level, const Shape& frame) {
  std::vector<Vec3> points;
  for_each_cell(field.counts - Int3{1, 0, 0}, [&](const Int3& node) {
    const double here = field.values[field.number(node)] - level, next = field.values[field.number(node) + 1] - level;
    if ((here > 0) == (next > 0)) return;
    const Vec3 from = field.position(node), to = field.position(node + Int3{1, 0, 0});
    const Vec3 crossing = to_own(frame, from + here / (here - next) * (to - from));
    // Single precision moves a crossing far where the edge runs along the surface.
    constexpr double margin = 50 * landmark_margin;
    for (const double side : {-margin, margin}) points.push_back(crossing + Vec3{side, 0, 0});
  });
  return points;
}

}  // namespace

Vec3 SampledField::position(const Int3& node) const {
  Vec3 point;
  for (int axis = 0; axis < 3; ++axis)
    point[axis] = low[axis] + (high[axis] - low[axis]) * double(node[axis]) / double(counts[axis] - 1);
  return point;
}

double SampledField::at(const Vec3& point) const {
  Int3 node;
  Vec3 part;
  for (int axis = 0; axis < 3; ++axis) {
    const double place =
        std::clamp((point[axis] - low[axis]) / (high[axis] - low[axis]), 0.0, 1.0) * double(counts[axis] - 1);
    node[axis] = std::min(Index(place), counts[axis] - 2);
    part[axis] = place - double(node[axis]);
  }
  const auto mix = [](double a, double b, double t) { return a + t * (b - a); };
  const auto in_row = [&](const float* first) { return mix(first[0], first[1], part.x); };
  const auto in_layer = [&](const float* first) { return mix(in_row(first), in_row(first + counts.x), part.y); };
  const float* const first = &values[number(node)];
  return mix(in_layer(first), in_layer(first + counts.x * counts.y), part.z);
}

Shape below_level(const std::shared_ptr<const SampledField>& field, double level) {
  const Shape frame = boxed(field->low, field->high);
  Shape shape = frame;
  shape.domain_at = [=](Vec3 r) { return int(field->at(to_common(frame, r)) <= level); };
  shape.landmarks = [=] { return level_landmarks(*field, level, frame); };
  return shape;
}

Shape implicit_body(SampledField field) {
  const Vec3 sides = field.high - field.low;
  if (!(std::min({sides.x, sides.y, sides.z}) > 0) || !std::isfinite(length(sides)))
    throw Error("each lower bound must be less than its upper bound");
  if (std::min({field.counts.x, field.counts.y, field.counts.z}) < 2 ||
      cell_count(field.counts) != double(field.values.size()))
    throw Error("the function must be sampled at two places or more along each axis");
  if (!std::ranges::all_of(field.values, [](float value) { return std::isfinite(value); }))
    throw Error("the function is not finite everywhere within its bounds");
  return tightened(below_level(std::make_shared<const SampledField>(std::move(field)), 0));
}

}  // namespace aureole
