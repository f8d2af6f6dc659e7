#include "shapes/survey.hpp"

#include <bit>

namespace aureole {
namespace {

constexpr int steps_along = 4, halvings_of_a_step = 12;
/// Draws the samples in by a hair, so that one on a face between voxels is inside however it is rounded.
constexpr double within_rounding = 1 - 1e-13;

/// The domains at the corners, edge and face centres and centre of a voxel: [z][y][x].
using Stencil = std::array<std::array<std::array<int, 3>, 3>, 3>;

/// A bit for each axis along which the domain changes most often. Those are the nearest to the normal.
int steepest_axes(const Stencil& s) {
  Int3 changes;
  for (int i = 0; i < 18; ++i) {
    const int a = i % 2, b = i / 2 % 3, c = i / 6;
    changes = changes + Int3{s[c][b][a] != s[c][b][a + 1], s[c][a][b] != s[c][a + 1][b], s[a][c][b] != s[a + 1][c][b]};
  }
  const Index most = std::max({changes.x, changes.y, changes.z});
  return int(changes.x == most) | int(changes.y == most) << 1 | int(changes.z == most) << 2;
}

}  // namespace

/// Places on it are offsets from a point.
struct Surveyor::Line {
  Probe probe;
  double origin, scale;

  int at(double offset) const { return probe.at(scale * (origin + offset)); }

  /// Calls found(place, the domain after it), in order, for the borders between two places in different domains.
  void find_borders(double low, double high, int below, int above, int halvings, const auto& found) const {
    for (; halvings > 0; --halvings) {
      const double middle = (low + high) / 2;
      const int domain = at(middle);
      if (domain != below && domain != above) {
        find_borders(low, middle, below, domain, halvings - 1, found);
        below = domain;
      }
      (domain == below ? low : high) = middle;
    }
    found((low + high) / 2, above);
  }
};

Surveyor::Surveyor(const Shape& shape, const Grid& grid, std::vector<double> nodes)
    : shape_(shape),
      middle_(0.5 * to_real(grid.box - Int3{1, 1, 1})),
      scale_(within_rounding / (grid.span() * grid.sides.x) * grid.sides),
      nodes_(std::move(nodes)) {}

Surveyor::Line Surveyor::along(const Vec3& point, int axis) const {
  return {{shape_, elementwise(scale_, point), axis}, point[axis], scale_[axis]};
}

std::vector<Run> Surveyor::scan(Range xs, Range ys, Index z) const {
  const Index width = 2 * xs.size() + 1;
  std::vector<int> samples(9 * width);  // three rows in y and three in z
  std::vector<int> mixed(width);        // non-zero where those nine rows differ
  std::vector<Run> runs;
  for (Index y = ys.begin; y < ys.end; ++y) {
    const Vec3 first = to_real({xs.begin, y, z}) - middle_;
    for (int row = 0; row < 9; ++row) {
      int* const values = &samples[row * width];
      if (y > ys.begin && row % 3 == 0) {
        std::copy_n(values + 2 * width, width, values);
        continue;
      }
      const Line line = along(first + 0.5 * to_real({-1, row % 3 - 1, row / 3 - 1}), 0);
      for (Index i = 0; i < width; ++i) values[i] = line.at(0.5 * double(i));
    }
    std::ranges::fill(mixed, 0);
    for (int row = 1; row < 9; ++row) {
      for (Index i = 0; i < width; ++i) mixed[i] |= samples[row * width + i] ^ samples[i];
    }
    for (Index i = 0; i + 1 < width; i += 2) {
      const Int3 cell{xs.begin + i / 2, y, z};
      const int domain = samples[i];
      if ((mixed[i] | mixed[i + 1] | mixed[i + 2]) == 0 && samples[i + 1] == domain && samples[i + 2] == domain) {
        if (domain != outside) append_voxel(runs, cell, domain - 1);
        continue;
      }
      Stencil stencil;
      for (int j = 0; j < 27; ++j) stencil[j / 9][j / 3 % 3][j % 3] = samples[j / 3 * width + i + j % 3];
      append_voxel(runs, cell, -steepest_axes(stencil));
    }
  }
  return runs;
}

void Surveyor::sound(const Int3& cell, int material, Sounding& sounding) const {
  const auto axes = unsigned(-material);
  sounding.stretches.clear();
  sounding.bundles = std::popcount(axes);
  sounding.normals = {};
  for (int axis = 0; axis < 3; ++axis) {
    if ((axes >> axis & 1) != 0) sound_along(to_real(cell) - middle_, axis, sounding);
  }
}

void Surveyor::sound_along(const Vec3& centre, int axis, Sounding& sounding) const {
  const int across = int(nodes_.size());
  std::vector<Vec3> crossings;
  crossings.reserve(square(nodes_.size()));
  for (int column = 0; column < square(across); ++column) {
    Vec3 foot = centre;
    foot[(axis + 1) % 3] += nodes_[column % across];
    foot[(axis + 2) % 3] += nodes_[column / across];
    const Line line = along(foot, axis);
    Stretch stretch{axis, {column % across, column / across}, -0.5, 0.5, line.at(-0.5)};
    const auto begin_next = [&](double border, int domain) {
      sounding.stretches.emplace_back(stretch).to = border;
      crossings.emplace_back(foot)[axis] += border;
      stretch.from = border;
      stretch.domain = domain;
    };
    for (int step = 0; step < steps_along; ++step) {
      const double low = double(step) / steps_along - 0.5, high = low + 1.0 / steps_along;
      if (const int above = line.at(high); above != stretch.domain)
        line.find_borders(low, high, stretch.domain, above, halvings_of_a_step, begin_next);
    }
    sounding.stretches.push_back(stretch);
  }
  if (crossings.empty()) return;
  add_normal(crossings, axis, double(crossings.size()) / square(across) / sounding.bundles, sounding.normals);
}

/// Takes it at the crossing nearest to the mean one, or at all that are equally near.
void Surveyor::add_normal(std::vector<Vec3>& crossings, int axis, double area, NormalSum& normals) const {
  Vec3 mean;
  for (const Vec3& point : crossings) mean = mean + 1 / double(crossings.size()) * point;
  const auto remoteness = [&](const Vec3& point) { return dot(point - mean, point - mean); };
  std::ranges::sort(crossings, {}, remoteness);
  std::vector<Vec3> found;
  double limit = std::numeric_limits<double>::infinity();
  for (auto point = crossings.begin(); point != crossings.end() && remoteness(*point) < limit; ++point) {
    const auto normal = normal_at(*point, axis);
    if (!normal) continue;
    found.push_back(*normal);
    limit = std::min(limit, remoteness(*point) + 1e-8);
  }
  if (found.empty()) found.emplace_back()[axis] = 1;
  for (const Vec3& normal : found) normals.add(normal, area / double(found.size()));
}

/// From the surface's slopes against the axis, at a point on it. None at an edge.
std::optional<Vec3> Surveyor::normal_at(const Vec3& point, int axis) const {
  constexpr double step = 0.02, reach = 4 * step;
  Vec3 normal;
  normal[axis] = 1;
  for (const int across : {(axis + 1) % 3, (axis + 2) % 3}) {
    for (const double side : {-step, step}) {
      Vec3 beside = point;
      beside[across] += side;
      const Line line = along(beside, axis);
      const int below = line.at(-reach), above = line.at(reach);
      if (above == below) return std::nullopt;
      double sum = 0, borders = 0;
      line.find_borders(-reach, reach, below, above, halvings_of_a_step, [&](double border, int) {
        sum += border;
        ++borders;
      });
      normal[across] -= sum / borders / (2 * side);
    }
  }
  return normalized({normal.x / scale_.x, normal.y / scale_.y, normal.z / scale_.z});
}

}  // namespace aureole
