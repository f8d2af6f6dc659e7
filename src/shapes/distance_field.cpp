// The surface is covered with small discs, one wherever an edge of the lattice crosses it. Each node then learns of its
// nearest disc from its neighbours.
#include "shapes/distance_field.hpp"

#include <algorithm>
#include <limits>

#include "shapes/features.hpp"
#include "shapes/probing.hpp"

namespace aureole {
namespace {

constexpr double lattice_nodes = 6e5;
/// In steps of the lattice. Smaller discs leave dimples between them, and larger ones stand out over edges.
constexpr double disc_radius = 0.55;

struct Disc {
  Vec3 centre, normal;  ///< With no normal it is a point.
};

/// From the slopes of the surface against an axis, at a point on it. Zero at an edge, or where the axis grazes it.
Vec3 normal_by_slopes(const Shape& shape, const Vec3& point, int axis, double step) {
  constexpr int halvings = 11;
  const double aside = step / 16, reach = 3 * aside;
  Vec3 normal;
  normal[axis] = 1;
  for (const int across : {(axis + 1) % 3, (axis + 2) % 3}) {
    std::array<double, 2> slopes{};
    for (const int side : {0, 1}) {
      Vec3 beside = point;
      beside[across] += side == 0 ? -aside : aside;
      const Probe probe(shape, beside, axis);
      const auto is_inside = [&](double rise) { return probe.at(point[axis] + rise) != outside; };
      double low = -reach, high = reach;
      const bool starts_inside = is_inside(low);
      if (starts_inside == is_inside(high)) return {};
      for (int i = 0; i < halvings; ++i) (is_inside((low + high) / 2) == starts_inside ? low : high) = (low + high) / 2;
      slopes.at(side) = (low + high) / 2 / (beside[across] - point[across]);
    }
    normal[across] = -(slopes[0] + slopes[1]) / 2;
  }
  return normalized(normal);
}

class DistanceSurvey {
 public:
  DistanceSurvey(const Shape& shape, double margin) : shape_(shape) {
    const Vec3 sides = shape.extent + 2 * margin * Vec3{1, 1, 1};
    step_ = std::cbrt(product(sides) / lattice_nodes);
    // An even count keeps the body's symmetry, and no node lies on a mirror plane, where parts often meet.
    for (int axis = 0; axis < 3; ++axis) field_.counts[axis] = 2 * (Index(sides[axis] / step_ / 2) + 3);
    field_.high = step_ / 2 * to_real(field_.counts - Int3{1, 1, 1});
    field_.low = -field_.high;
    nearest_.assign(std::size_t(cell_count(field_.counts)), -1);
    field_.values.assign(nearest_.size(), std::numeric_limits<float>::max());
    is_inside_.resize(nearest_.size());
  }

  SampledField run() && {
    for (int axis = 0; axis < 3; ++axis) for_lines(axis, [&](const Int3& start) { survey_line(start, axis); });
    if (discs_.empty()) throw Error("the body is too thin to find its surface");
    constexpr int rounds = 2;
    for (int pass = 0; pass < 3 * rounds; ++pass)
      for_lines(pass % 3, [&](const Int3& start) { pass_along(start, pass % 3); });
    for (std::size_t i = 0; i < nearest_.size(); ++i)
      field_.values[i] = (is_inside_[i] ? -1.0F : 1.0F) * std::sqrt(field_.values[i]);
    return std::move(field_);
  }

 private:
  void for_lines(int axis, auto visit) const {
    Int3 starts = field_.counts;
    starts[axis] = 1;
    for_each_cell(starts, visit);
  }

  void offer(const Int3& node, int disc) {
    const Index i = field_.number(node);
    if (disc < 0 || disc == nearest_[i]) return;
    const auto& [centre, normal] = discs_[disc];
    const Vec3 way = field_.low + step_ * to_real(node) - centre;
    const double above2 = square(dot(way, normal)), radius = normal == Vec3{} ? 0 : disc_radius * step_;
    const double aside = std::max(std::sqrt(std::max(dot(way, way) - above2, 0.0)) - radius, 0.0);
    if (const auto distance2 = float(above2 + square(aside)); distance2 < field_.values[i]) {
      field_.values[i] = distance2;
      nearest_[i] = disc;
    }
  }

  void survey_line(Int3 node, int axis) {
    constexpr int bisections = 13;
    Vec3 point = field_.position(node);
    for (const int across : {(axis + 1) % 3, (axis + 2) % 3}) {
      if (2 * std::abs(point[across]) > shape_.extent[across]) return;
    }
    const int steps = int(shape_.extent[axis] / step_) + 2;
    bool was_inside = false;
    for (const DomainEntry& entry : entries_on_line(shape_, point, axis, steps, bisections)) {
      if ((entry.domain != outside) == was_inside) continue;
      const auto after =
          std::clamp<Index>(Index(std::ceil((entry.at - field_.low[axis]) / step_)), 1, field_.counts[axis] - 1);
      for (; node[axis] < after; ++node[axis]) {
        if (axis == 0) is_inside_[field_.number(node)] = was_inside;
      }
      was_inside = !was_inside;
      point[axis] = entry.at;
      discs_.push_back({point, normal_by_slopes(shape_, point, axis, step_)});
      Int3 before = node;
      --before[axis];
      for (const Int3& end : {before, node}) offer(end, int(discs_.size()) - 1);
    }
  }

  void pass_along(Int3 node, int axis) {
    for (const Index way : {1, -1}) {
      for (Index i = 1; i < field_.counts[axis]; ++i) {
        const int disc = nearest_[field_.number(node)];
        node[axis] += way;
        offer(node, disc);
      }
    }
  }

  const Shape& shape_;
  double step_;
  SampledField field_;  // of the squared distance, until the end
  std::vector<Disc> discs_;
  std::vector<int> nearest_;
  std::vector<bool> is_inside_;
};

/// The survey's passes have a direction, which must not show.
void restore_symmetry(SampledField& field, const Symmetry& symmetry) {
  const auto equalise = [&](auto image_of) {
    const std::vector<float> old = field.values;
    for_each_cell(field.counts, [&](const Int3& node) {
      const float image = old[field.number(image_of(node))];
      if (float& own = field.values[field.number(node)];
          std::pair(std::abs(image), image) < std::pair(std::abs(own), own))
        own = image;
    });
  };
  const Int3 last = field.counts - Int3{1, 1, 1};
  if (symmetry.mirror_x) equalise([&](const Int3& n) { return Int3{last.x - n.x, n.y, n.z}; });
  if (symmetry.mirror_y) equalise([&](const Int3& n) { return Int3{n.x, last.y - n.y, n.z}; });
  if (symmetry.mirror_z) equalise([&](const Int3& n) { return Int3{n.x, n.y, last.z - n.z}; });
  for (int turn = 1; turn < 4 && symmetry.quarter_turn; ++turn)
    equalise([&](const Int3& n) { return Int3{last.y - n.y, n.x, n.z}; });
}

}  // namespace

SampledField distance_field(const Shape& shape, double margin) {
  SampledField field = DistanceSurvey(shape, margin).run();
  restore_symmetry(field, find_symmetry(shape));
  return field;
}

}  // namespace aureole
