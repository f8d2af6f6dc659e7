#include "fixture.hpp"
#include "physics/sommerfeld.hpp"
#include "physics/voxel_mean.hpp"

namespace aureole {
namespace {

TEST(Green, DerivativeEqualsADifferenceQuotient) {
  const Vec3 r{1.2, -0.7, 2.1};
  const auto at = [](const Vec3& point) { return point_tensor(0.6, length(point)).at(point); };
  for (int axis = 0; axis < 3; ++axis) {
    Vec3 step;
    step[axis] = 1e-5;
    EXPECT_LT(relative_error(point_tensor_derivative(0.6, r, axis), scaled(at(r + step) - at(r - step), 0.5e5)), 1e-9);
  }
}

TEST(VoxelMean, EqualsAFineQuadrature) {
  const Lattice voxel{0.5, {1, 0.8, 0.6}};
  const auto rule = gauss_rule(40);
  // The third point lies in the plane of a face and the fourth on the line of an edge.
  for (const Vec3& r : {Vec3{1, 0, 0}, {0, 0.8, 1.2}, {0.5, 1.5, 0.1}, {0.5, 0.4, 2}, {5, -4, 3}, {40, 8, 0}}) {
    Sym3 expected{};
    for (const Node& x : rule) {
      for (const Node& y : rule) {
        for (const Node& z : rule) {
          const Vec3 point = r + elementwise({x.point, y.point, z.point}, voxel.sides);
          expected = expected + scaled(point_tensor(voxel.k, length(point)).at(point), x.weight * y.weight * z.weight);
        }
      }
    }
    for (const double tolerance : {1e-4, 1e-10})
      EXPECT_LT(relative_error(VoxelMean(voxel, tolerance)(r), expected), tolerance);
    EXPECT_LT(relative_error(second_order_voxel_mean(voxel, r), expected), 5e-4);
  }
}

Reflection half_space(Complex index, double k, const Heights& heights, double widest) {
  Threads threads(1);
  return sommerfeld_tensor(Stack({0, index}), k, {heights, heights, widest}, threads).by_sum;
}

TEST(Sommerfeld, TendsToTheImageDipoleForAConductorAndInTheStaticLimit) {
  for (const auto& [index, k] : {std::pair{Complex{1e6, 1e6}, 0.4}, {Complex{1.5, 0.1}, 1e-5}, {Complex{0, 3}, 1e-5}}) {
    const Reflection exact = half_space(index, k, {1, 1, 9}, 20), image = image_reflection({0, index}, k);
    for (const Vec3& r : {Vec3{0, 0, 1}, {3, -4, 1}, {12, 15, 2}, {1, 0, 9}})
      EXPECT_LT(relative_error(exact(r), image(r)), 3e-5) << index;
  }
}

TEST(Sommerfeld, IsContinuousAsAMetalLosesItsLoss) {
  const auto at = [&](double loss) { return half_space(std::sqrt(Complex{-9, loss}), 0.4, {1, 1, 1}, 10)({6, 2, 1}); };
  EXPECT_LT(relative_error(at(0), at(1e-4)), 1e-4);
}

}  // namespace
}  // namespace aureole
