#include "physics/periodic_cell.hpp"

#include <algorithm>
#include <utility>

#include "physics/substrate.hpp"

namespace aureole {
namespace {

/// Lengths that differ by less than this share are taken as equal.
constexpr double period_rounding = 1e-7;

/// Two vectors in the xy plane. The second may be zero.
struct PlaneBasis {
  Vec3 a, b;

  /// The vectors whose products with these give a point's coordinates.
  PlaneBasis dual() const {
    if (b == Vec3{}) return {1 / dot(a, a) * a, {}};
    const double per_area = 1 / cross(a, b).z;
    return {per_area * Vec3{b.y, -b.x, 0}, per_area * Vec3{-a.y, a.x, 0}};
  }

  /// The shortest two of the same lattice, by Lagrange's reduction.
  PlaneBasis reduced() const {
    PlaneBasis basis = *this;
    while (basis.b != Vec3{}) {
      basis.b = basis.b - std::round(dot(basis.a, basis.b) / dot(basis.a, basis.a)) * basis.a;
      if (length(basis.b) >= length(basis.a)) break;
      std::swap(basis.a, basis.b);
    }
    return basis;
  }

  /// The points origin + i a + j b within a distance from zero.
  std::vector<Vec3> points(const Vec3& origin, double reach) const {
    const auto [per_a, per_b] = dual();
    const auto steps = [&](const Vec3& per) {
      const double middle = -dot(origin, per), half = reach * length(per);
      return Range{Index(std::ceil(middle - half)), Index(std::floor(middle + half)) + 1};
    };
    const Range along_a = steps(per_a), along_b = steps(per_b);
    std::vector<Vec3> found;
    for (Index i = along_a.begin; i < along_a.end; ++i) {
      for (Index j = along_b.begin; j < along_b.end; ++j) {
        const Vec3 point = origin + (double(i) * a + double(j) * b);
        if (length(point) <= reach) found.push_back(point);
      }
    }
    return found;
  }
};

PlaneBasis basis_of(const PeriodicCell& cell) { return PlaneBasis{cell.first, cell.second}.reduced(); }

bool is_translation(const PeriodicCell& cell, const Vec3& v) {
  return length(v - cell.nearest_translation(v)) <= period_rounding * length(v);
}

}  // namespace

std::vector<Vec3> PeriodicCell::translations(double reach) const { return basis_of(*this).points({}, reach); }

Vec3 PeriodicCell::nearest_translation(const Vec3& point) const {
  const PlaneBasis basis = basis_of(*this), dual = basis.dual();
  const Vec3 guess = std::round(dot(point, dual.a)) * basis.a + std::round(dot(point, dual.b)) * basis.b;
  Vec3 best = guess;
  for (const Vec3& step : {basis.a, basis.b, basis.a + basis.b, basis.a - basis.b}) {
    for (const Vec3& other : {guess + step, guess - step}) {
      if (length(point - other) < length(point - best)) best = other;
    }
  }
  return best;
}

std::vector<Vec3> PeriodicCell::wavevectors(double reach) const {
  const auto [a, b] = basis_of(*this).dual();
  return PlaneBasis{2 * pi * a, 2 * pi * b}.points(bloch, reach);
}

std::optional<Vec3> PeriodicCell::reciprocal_vector_at(const Vec3& g) const {
  const auto [a, b] = basis_of(*this).dual();
  const Vec3 nearest = PeriodicCell{2 * pi * a, 2 * pi * b}.nearest_translation(g);
  return length(g - nearest) <= 10 * period_rounding * length(g) ? std::optional(nearest) : std::nullopt;
}

bool PeriodicCell::has_mirrors() const {
  return is_translation(*this, {-first.x, first.y, 0}) && is_translation(*this, {-second.x, second.y, 0});
}

bool PeriodicCell::has_quarter_turn() const {
  return is_translation(*this, {-first.y, first.x, 0}) && is_translation(*this, {-second.y, second.x, 0});
}

std::optional<Rectangle> rectangle_of(const PeriodicCell& cell) {
  constexpr Index most_parts = 10;
  const auto [a, b] = basis_of(cell);
  const double area = cell.measure(), rounding = period_rounding * std::sqrt(area);
  const std::vector<Vec3> near = cell.translations(most_parts * (length(a) + length(b)));
  double height = 0;
  for (const Vec3& v : near) {
    if (std::abs(v.x) < rounding && v.y > 0 && (height == 0 || v.y < height)) height = v.y;
  }
  if (height == 0) return std::nullopt;
  const auto next = std::ranges::find_if(near, [&](const Vec3& v) { return std::abs(v.x - area / height) < rounding; });
  for (Index parts = 1; parts <= most_parts && next != near.end(); ++parts) {
    const double shear = double(parts) * next->y / height;
    if (std::abs(shear - std::round(shear)) < double(parts) * period_rounding)
      return Rectangle{area / height, height, (Index(std::round(shear)) % parts + parts) % parts, parts};
  }
  return std::nullopt;
}

Index whole_count(double voxels) {
  return std::abs(voxels - std::round(voxels)) <= period_rounding * voxels ? Index(std::round(voxels)) : 0;
}

Complex normal_wavenumber(double k, Complex lateral2) {
  const double least = 1e-12 * k * k;
  const Complex normal2 = k * k - lateral2;
  return std::norm(normal2) < square(least) ? std::sqrt(least) : outgoing_root(normal2);
}

}  // namespace aureole
