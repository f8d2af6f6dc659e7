#include "shapes/corner_shares.hpp"

#include <algorithm>

namespace aureole {
namespace {

/// The depth of a voxel's centre under the plane that has this share of the voxel beneath it. `rise` is the change of
/// depth along each of the voxel's sides.
double depth_of_centre(double fraction, Vec3 rise) {
  if (fraction > 0.5) return -depth_of_centre(1 - fraction, rise);
  constexpr double least_rise = 2e-5;  // keeps the digits of the sum below
  for (int axis = 0; axis < 3; ++axis) rise[axis] = std::max(std::abs(rise[axis]), least_rise);
  // With d the depth of the deepest corner, the volume is an alternating sum of tetrahedra at the corners. It is convex
  // up to the middle, so Newton's method converges from there without overshooting.
  const double middle = (rise.x + rise.y + rise.z) / 2, wanted = 6 * product(rise) * fraction;
  double deepest = middle;
  for (double step = 1; step > 1e-6;) {
    double volume = cube(deepest), slope = square(deepest);
    for (int axis = 0; axis < 3; ++axis) {
      const double one_up = std::max(deepest - rise[axis], 0.0);
      const double two_up = std::max(deepest + rise[axis] - 2 * middle, 0.0);
      volume += cube(two_up) - cube(one_up);
      slope += square(two_up) - square(one_up);
    }
    step = (volume - wanted) / (3 * slope);
    deepest -= step;
  }
  return deepest - middle;
}

Vec3 corner_shift(double fraction, const Vec3& normal, const Vec3& sides) {
  const Vec3 rise = elementwise(normal, sides);
  const double centre = depth_of_centre(fraction, rise);
  Vec3 shift = -fraction * normal;
  for (int axis = 0; axis < 3; ++axis) {
    const double half_next = rise[(axis + 1) % 3] / 2, half_last = rise[(axis + 2) % 3] / 2;
    for (const double edge : {half_next + half_last, half_next - half_last}) {
      for (const double depth : {centre + edge, centre - edge}) {
        const double difference = std::max(depth + rise[axis] / 2, 0.0) - std::max(depth - rise[axis] / 2, 0.0);
        shift[axis] += difference / (4 * sides[axis]);
      }
    }
  }
  return shift;
}

}  // namespace

std::array<CornerShift, 2> corner_shifts(const CutVoxel& cut, const Vec3& sides) {
  const auto& [first, second, third, fourth] = static_cast<const std::array<CutVoxel::Share, 4>&>(cut.shares);
  if (!cut.facing.is_smooth() || fourth.fraction != 0) return {};
  const auto plane = [&](const CutVoxel::Share& side, int beside) {
    return CornerShift{side.domain, beside, corner_shift(side.fraction, cut.facing.normal(), sides)};
  };
  if (!cut.sheet.exists()) {
    if (third.fraction != 0) return {};
    return {plane(first, second.domain)};
  }
  const auto& [sheet, lesser_side] = cut.sheet;
  const CutVoxel::Share& side = first.domain == sheet ? second : first;
  if (third.fraction != 0) return {plane(side, sheet), plane(third.domain == sheet ? second : third, sheet)};
  return {plane({side.domain, lesser_side}, sheet), plane({side.domain, side.fraction - lesser_side}, sheet)};
}

}  // namespace aureole
