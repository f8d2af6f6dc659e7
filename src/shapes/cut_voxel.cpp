#include "shapes/cut_voxel.hpp"

#include <utility>

namespace aureole {
namespace {

/// The weight of a lesser axis beside the first, from the ratio of their principal values. A small ratio only shows the
/// curvature of a smooth surface, and the nearest face alone is then truer. `bench/accuracy.py --only shapes` refits
/// it.
double relative_weight(double ratio) {
  constexpr double least = 0.05;
  const double weight = square(square(ratio));
  return std::max(0.0, (weight - least) / (1 - least));
}

struct PrincipalAxis {
  double value;
  Vec3 direction;
};

/// Jacobi's rotations, by descending value. Unlike a library's reflections they leave an element that is zero at zero,
/// so that the axes of a voxel on a mirror plane lie in that plane or across it to the last bit.
std::array<PrincipalAxis, 3> principal_axes(NormalSum sum) {
  const double trace = sum[0] + sum[1] + sum[2];
  std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  while (true) {
    const auto largest = std::max_element(sum.begin() + 3, sum.end(), [](double a, double b) { return a * a < b * b; });
    if (std::abs(*largest) <= 1e-8 * trace) break;
    const int r = int(largest - sum.begin()) - 3, p = (r + 1) % 3, q = (r + 2) % 3;
    const double coupling = std::exchange(*largest, 0), half_gap = (sum[q] - sum[p]) / 2;
    const double tangent =
        coupling / (half_gap + std::copysign(std::sqrt(square(half_gap) + square(coupling)), half_gap));
    const double cosine = 1 / std::sqrt(1 + square(tangent)), sine = tangent * cosine;
    sum[p] -= tangent * coupling;
    sum[q] += tangent * coupling;
    const auto rotate = [&](auto& along_p, auto& along_q) {
      const auto turned = cosine * along_p - sine * along_q;
      along_q = sine * along_p + cosine * along_q;
      along_p = turned;
    };
    rotate(sum[3 + q], sum[3 + p]);  // the elements that couple p and q to r
    rotate(axes.at(p), axes.at(q));
  }
  std::array<PrincipalAxis, 3> result{
      {{sum[0] / trace, axes[0]}, {sum[1] / trace, axes[1]}, {sum[2] / trace, axes[2]}}};
  std::ranges::sort(result, std::greater(), &PrincipalAxis::value);
  return result;
}

Triple<float> narrowed(const Vec3& v) { return {float(v.x), float(v.y), float(v.z)}; }
Vec3 widened(const Triple<float>& v) { return {v.x, v.y, v.z}; }
Vec3 to_unit_length(const Vec3& v) { return 1 / length(v) * v; }

}  // namespace

void NormalSum::add(const Vec3& normal, double weight) {
  for (int axis = 0; axis < 3; ++axis) {
    (*this)[axis] += weight * square(normal[axis]);
    (*this)[3 + axis] += weight * normal[(axis + 1) % 3] * normal[(axis + 2) % 3];
  }
}

Facing::Facing(const NormalSum& sum) {
  const bool has_normals = sum[0] + sum[1] + sum[2] > 0;
  const auto [first, second, third] = principal_axes(has_normals ? sum : NormalSum{{1, 1, 1, 0, 0, 0}});
  first_ = narrowed(first.direction);
  const double weight2 = relative_weight(second.value / first.value),
               weight3 = relative_weight(third.value / first.value);
  if (weight2 == 0) return;
  second_ = narrowed(second.direction);
  second_weight_ = float(weight2 / (1 + weight2 + weight3));
  third_weight_ = float(weight3 / (1 + weight2 + weight3));
}

Vec3 Facing::normal() const { return to_unit_length(widened(first_)); }

std::array<Vec3, 3> Facing::axes() const {
  const Vec3 first = normal(), second = to_unit_length(widened(second_) - dot(widened(second_), first) * first);
  return {first, second, cross(first, second)};
}

double Facing::tilt() const {
  NormalSum mean{};
  if (is_smooth()) {
    mean.add(normal(), 1);
  } else {
    for (int i = 0; const Vec3& axis : axes()) mean.add(axis, weights()[i++]);
  }
  return square(mean[3]) + square(mean[4]) + square(mean[5]);
}

void Facing::mirror(int axis) {
  first_[axis] = -first_[axis];
  second_[axis] = -second_[axis];
}

void CutVoxel::Shares::insert(int domain, double fraction) {
  Share spare{domain, float(fraction)};
  const auto is_larger = [](const Share& a, const Share& b) { return std::abs(a.fraction) > std::abs(b.fraction); };
  for (Share& held : *this) {
    if (is_larger(spare, held)) std::swap(spare, held);
  }
  if (spare.fraction == 0) return;
  if (spare.domain == outside) std::swap(spare, back());
  const auto remoteness = [&](const Share& held) {
    return held.domain == outside ? std::numeric_limits<int>::max() : std::abs(held.domain - spare.domain);
  };
  std::ranges::min_element(*this, {}, remoteness)->fraction += spare.fraction;
  std::ranges::stable_sort(*this, is_larger);
}

void CutVoxel::Shares::round(double negligible) {
  front().fraction = 1;
  for (Share& share : std::span(*this).subspan(1)) {
    if (std::abs(share.fraction) < negligible) share = {};
    front().fraction -= share.fraction;
  }
}

double CutVoxel::filled() const {
  double sum = 0;
  for (const auto& [domain, fraction] : shares) sum += domain == outside ? 0 : fraction;
  return sum;
}

}  // namespace aureole
