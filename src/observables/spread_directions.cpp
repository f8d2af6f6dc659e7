#include "observables/spread_directions.hpp"

#include <algorithm>
#include <limits>

namespace aureole {
namespace {

/// Opposite directions have the same extinction, so each also keeps some way from the opposites of the others.
double summed_distance(const Vec3& direction, std::span<const Vec3> others) {
  constexpr double weight_of_opposite = 0.5;
  double sum = 0;
  for (const Vec3& other : others) sum += length(direction - other) + weight_of_opposite * length(direction + other);
  return sum;
}

}  // namespace

SpreadDirections::SpreadDirections(const Symmetry& symmetry) : symmetry_(symmetry) {
  constexpr Index count = 4 * most;
  constexpr double golden_angle = 2 * pi / square(std::numbers::phi);
  constexpr double tie_break = 1e-9;  // so that rounding does not choose
  candidates_.reserve(count);
  remoteness_.reserve(count);
  for (Index i = 0; i < count; ++i) {
    // On Fibonacci's spiral. A special direction, such as the pole, is not typical of a particle and must not be first.
    const Index place = (i + count / 3) % count;
    const double z = 1 - double(2 * place + 1) / count;
    const Complex across = std::sqrt(1 - z * z) * cis(golden_angle * double(place));
    const Vec3& candidate = candidates_.emplace_back(across.real(), across.imag(), z);
    remoteness_.push_back(summed_distance(candidate, images_of(candidate, symmetry)) / 2 - tie_break * double(i));
  }
}

std::vector<Vec3> images_of(const Vec3& direction, const Symmetry& symmetry) {
  std::vector<Vec3> images{direction};
  const auto double_by = [&](auto map) {
    for (std::size_t i = 0, count = images.size(); i < count; ++i) images.push_back(map(images[i]));
  };
  if (symmetry.mirror_x) double_by([](const Vec3& n) { return Vec3{-n.x, n.y, n.z}; });
  if (symmetry.mirror_y) double_by([](const Vec3& n) { return Vec3{n.x, -n.y, n.z}; });
  if (symmetry.mirror_z) double_by([](const Vec3& n) { return Vec3{n.x, n.y, -n.z}; });
  if (symmetry.mirror_x && symmetry.mirror_y && symmetry.quarter_turn)
    double_by([](const Vec3& n) { return Vec3{-n.y, n.x, n.z}; });
  return images;
}

std::span<const Vec3> SpreadDirections::first(Index count) {
  while (std::ssize(taken_) < count) {
    const auto farthest = std::ranges::max_element(remoteness_);
    *farthest = -std::numeric_limits<double>::infinity();
    const std::vector<Vec3> images =
        images_of(taken_.emplace_back(candidates_[farthest - remoteness_.begin()]), symmetry_);
    for (std::size_t i = 0; i < candidates_.size(); ++i) remoteness_[i] += summed_distance(candidates_[i], images);
  }
  return std::span(taken_).first(count);
}

}  // namespace aureole
