#include "shapes/corner_shares.hpp"

#include <gtest/gtest.h>

namespace aureole {
namespace {

CutVoxel cut_by_plane(double fraction, const Vec3& normal) {
  NormalSum normals{};
  normals.add(normal, 1);
  return {{{{{1, float(fraction)}, {outside, float(1 - fraction)}}}}, Facing(normals)};
}

TEST(CornerShares, VanishForAPlaneAlongTheGrid) {
  for (const double fraction : {0.01, 0.3, 0.5, 0.9})
    EXPECT_LT(length(corner_shifts(cut_by_plane(fraction, {0, 1, 0}), {1, 2, 3})[0].shift), 1e-6);
}

TEST(CornerShares, OfOneCornerFollowItsDepth) {
  // A plane across the diagonal, at the depth d under one corner, cuts off d^3 / (6 nx ny nz). Only that corner has a
  // depth, so the gradient is d/4 along each axis.
  const double depth = 0.3, part = 1 / std::sqrt(3.0), fraction = cube(depth / part) / 6;
  const Vec3 shift = corner_shifts(cut_by_plane(fraction, {part, part, part}), {1, 1, 1})[0].shift;
  for (int axis = 0; axis < 3; ++axis) EXPECT_NEAR(std::abs(shift[axis]), depth / 4 - fraction * part, 1e-6);
}

TEST(CornerShares, DoNotDependOnWhichSideIsNamed) {
  const Vec3 normal = normalized({0.3, -0.5, 0.8}), sides{1, 1.4, 0.7};
  for (const double fraction : {0.02, 0.2, 0.45}) {
    const Vec3 own = corner_shifts(cut_by_plane(fraction, normal), sides)[0].shift;
    EXPECT_GT(length(own), 1e-3);
    EXPECT_LT(length(own + corner_shifts(cut_by_plane(1 - fraction, normal), sides)[0].shift), 1e-5);
  }
}

}  // namespace
}  // namespace aureole
