#pragma once

#include "shapes/shape.hpp"

namespace aureole {

/// The bounding box of a body that a file gives in its own coordinates.
class Bounds {
 public:
  void include(const Vec3& point) {
    for (int axis = 0; axis < 3; ++axis) {
      low_[axis] = std::min(low_[axis], point[axis]);
      high_[axis] = std::max(high_[axis], point[axis]);
    }
  }

  const Vec3& low() const { return low_; }
  const Vec3& high() const { return high_; }

  /// In a Shape's coordinates.
  Vec3 normalised(const Vec3& point) const { return 1 / (high_.x - low_.x) * (point - 0.5 * (low_ + high_)); }

  /// A shape of this extent and size, with no symmetry.
  Shape shape(const std::string& path) const {
    const Vec3 size = high_ - low_;
    if (!(std::min({size.x, size.y, size.z}) > 1e-9 * length(size))) throw Error("{}: the body is flat or empty", path);
    return {.extent = {1, size.y / size.x, size.z / size.x},
            .own_size = size.x,
            .symmetry = Symmetry::none(),
            .centre = 0.5 * (low_ + high_)};
  }

 private:
  Vec3 low_{1e300, 1e300, 1e300}, high_ = -low_;
};

}  // namespace aureole
