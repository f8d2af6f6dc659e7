#include "shapes/outline.hpp"

#include <ranges>
#include <tuple>
#include <unordered_set>

#include "shapes/probing.hpp"

namespace aureole {
namespace {

/// Term `number` of a sequence that fills the unit cube evenly.
Vec3 evenly_spread(int number) {
  const auto part = [&](double stride) { return std::fmod(0.5 + number * stride, 1.0); };
  return {part(even_stride.x), part(even_stride.y), part(even_stride.z)};
}

/// One of `count` on a Fibonacci spiral over the upper half of the sphere.
Vec3 spiral_direction(int number, int count) {
  const double z = (number + 0.5) / count;
  const Complex across = std::sqrt(1 - z * z) * cis(2 * pi * std::numbers::phi * number);
  return {across.real(), across.imag(), z};
}

}  // namespace

BodyOutline::BodyOutline(const Shape& shape, const Int3& cells, const Vec3& spacings)
    : shape_(shape), cells_(cells), spacings_(spacings) {
  if (shape.cells) runs_ = shape.cells->runs(cells, {0, cells.z});
  for (Index row = 0; !shape.cells && row < cells.y * cells.z; ++row) {
    const Int3 first{0, row % cells.y, row / cells.y};
    const Vec3 start = centre_of(first);
    const Probe line(shape, start, 0);
    for (Index x = 0; x < cells.x; ++x) {
      if (line.at(start.x + double(x) * spacings.x) != outside) append_voxel(runs_, first + Int3{x, 0, 0}, 0);
    }
  }
  find_surface();
}

void BodyOutline::find_surface() {
  for (const Run& run : runs_) {
    const std::array<Int3, 4> beside{{{0, -1, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 1}}};
    for (Index i = 0; i < run.length; ++i) {
      const Int3 cell{run.x + i, run.y, run.z};
      const bool is_end = i == 0 || i + 1 == run.length;
      if (is_end || !std::ranges::all_of(beside, [&](const Int3& step) { return is_filled(cell + step); }))
        surface_.push_back(centre_of(cell));
    }
  }
}

Vec3 BodyOutline::centre_of(const Int3& cell) const {
  return elementwise(to_real(cell) - 0.5 * to_real(cells_ - Int3{1, 1, 1}), spacings_);
}

bool BodyOutline::is_filled(const Int3& cell) const {
  const auto key = [](const Run& run) { return std::tuple<Index, Index, Index>(run.z, run.y, run.x + run.length - 1); };
  const auto run = std::ranges::lower_bound(runs_, std::tuple(cell.z, cell.y, cell.x), {}, key);
  return run != runs_.end() && run->z == cell.z && run->y == cell.y && run->x <= cell.x;
}

bool BodyOutline::contains(const Vec3& point) const {
  if (!shape_.cells) return domain_of(shape_, point) != outside;
  Int3 cell;
  for (int axis = 0; axis < 3; ++axis)
    cell[axis] = Index(std::floor(point[axis] / spacings_[axis] + double(cells_[axis]) / 2));
  return is_filled(cell);
}

/// Whether a ray meets the body in or beside the cell with this centre, to which `nearest` is its nearest point.
bool BodyOutline::meets_near(const Vec3& centre, const Vec3& nearest, const Vec3& direction) const {
  if (shape_.cells) {  // it misses a box only if it misses the box's shadow along one of the axes
    const Vec3 moment = cross(nearest - centre, direction);
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
      const int a = (axis + 1) % 3, b = (axis + 2) % 3;
      return 2 * std::abs(moment[axis]) <=
             spacings_[a] * std::abs(direction[b]) + spacings_[b] * std::abs(direction[a]);
    });
  }
  const double side = std::max({spacings_.x, spacings_.y, spacings_.z});
  return std::ranges::any_of(std::array{0.0, -0.6, 0.6, -0.3, 0.3, -0.15, 0.15, -0.45, 0.45},
                             [&](double along) { return contains(nearest + along * side * direction); });
}

/// A ray that meets the body passes near a cell of the surface, so only those stretches of it are tried.
double BodyOutline::shadow(const Vec3& direction, double rays, int number) const {
  const Vec3 spread = evenly_spread(number + 1);
  const Vec3 first = normalized(cross(direction, std::abs(direction.x) < 0.5 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}));
  const Vec3 u = std::cos(pi * spread.z) * first + std::sin(pi * spread.z) * cross(direction, first);
  const Vec3 v = cross(direction, u);
  const double side = std::max({spacings_.x, spacings_.y, spacings_.z});
  const double pitch = side * std::sqrt(double(surface_.size()) / 4 / rays), reach = (shape_.cells ? 0.9 : 1.4) * side;
  std::unordered_set<Index> hits;
  for (const Vec3& centre : surface_) {
    const double a = dot(centre, u) / pitch + spread.x, b = dot(centre, v) / pitch + spread.y, radius = reach / pitch;
    for (auto i = Index(std::ceil(a - radius)); double(i) <= a + radius; ++i) {
      const double half_chord = std::sqrt(std::max(0.0, square(radius) - square(double(i) - a)));
      for (auto j = Index(std::ceil(b - half_chord)); double(j) <= b + half_chord; ++j) {
        const Index ray = i * (Index{1} << 32) + j;
        if (hits.contains(ray)) continue;
        const Vec3 nearest = centre + pitch * ((double(i) - a) * u + (double(j) - b) * v);
        if (meets_near(centre, nearest, direction)) hits.insert(ray);
      }
    }
  }
  return double(hits.size()) * square(pitch);
}

double BodyOutline::projected_area(const Vec3& direction) const {
  constexpr double rays = 10'000;
  return shadow(direction, rays, 0);
}

double BodyOutline::mean_projected_area() const {
  constexpr int directions = 64;
  constexpr double rays = 300;
  double sum = 0;
  for (int i = 0; i < directions; ++i) sum += shadow(spiral_direction(i, directions), rays, i);
  return sum / directions;
}

Vec3 BodyOutline::farthest_from(const Vec3& point) const {
  return std::ranges::max(surface_, {}, [&](const Vec3& other) { return dot(other - point, other - point); });
}

Vec3 BodyOutline::pushed_away(Vec3 point, const Vec3& other) const {
  constexpr int steps = 300;
  constexpr double first_step = 3, last_step = 0.01;  // in cells
  for (int i = 0; i < steps; ++i) {
    const double size = first_step * std::pow(last_step / first_step, double(i) / steps);
    const Vec3 moved = point + size * elementwise(evenly_spread(i) - Vec3{0.5, 0.5, 0.5}, spacings_);
    if (length(moved - other) > length(point - other) && contains(moved)) point = moved;
  }
  return point;
}

/// From the cells that lie farthest in several directions, each end is moved away from the other.
double BodyOutline::greatest_dimension() const {
  constexpr int starts = 24;
  double greatest = 0;
  for (int i = 0; i < starts && !surface_.empty(); ++i) {
    const Vec3 direction = spiral_direction(i, starts);
    Vec3 one = farthest_from(std::ranges::max(surface_, {}, [&](const Vec3& r) { return dot(r, direction); }));
    Vec3 other = farthest_from(one);
    for (int round = 0; round < 2; ++round) {
      one = pushed_away(one, other);
      other = pushed_away(other, one);
    }
    greatest = std::max(greatest, length(one - other));
  }
  return greatest;
}

}  // namespace aureole
