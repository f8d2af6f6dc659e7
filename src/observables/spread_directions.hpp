#pragma once

#include <span>
#include <vector>

#include "core/types.hpp"

namespace aureole {

/// The direction itself, and all that the symmetry takes it to.
std::vector<Vec3> images_of(const Vec3& direction, const Symmetry& symmetry);

/// A list of directions of which any first few are spread evenly over the sphere, counting as one those that a
/// symmetry takes to each other. Each is as far as can be from those before it, by the sum of its distances to them:
/// this is kernel herding.
class SpreadDirections {
 public:
  static constexpr Index most = 2048;

  explicit SpreadDirections(const Symmetry& symmetry);

  std::span<const Vec3> first(Index count);

 private:
  Symmetry symmetry_;
  std::vector<Vec3> candidates_, taken_;
  std::vector<double> remoteness_;  // of each candidate
};

}  // namespace aureole
