#include "shapes/mesh_rays.hpp"

#include <numeric>

namespace aureole {

Index Rays::bin_of(double coordinate, int axis) const {
  return Index(std::clamp((coordinate / extent_[axis] + 0.5) * double(side_), 0.0, double(side_ - 1)));
}

void Rays::for_bins(auto visit) const {
  for (std::size_t first = 0; first < corners_.size(); first += 3) {
    const auto span = [&](int axis) {
      const auto [low, high] =
          std::minmax({corners_[first][axis], corners_[first + 1][axis], corners_[first + 2][axis]});
      return Range{bin_of(low, axis), bin_of(high, axis) + 1};
    };
    const Range ys = span(y_), zs = span(z_);
    for (Index z = zs.begin; z < zs.end; ++z) {
      for (Index y = ys.begin; y < ys.end; ++y) visit(z * side_ + y, first);
    }
  }
}

Rays::Rays(const std::vector<Corner>& corners, const Vec3& extent, int axis)
    : corners_(corners),
      extent_(extent),
      x_(axis),
      y_((axis + 1) % 3),
      z_((axis + 2) % 3),
      side_(std::clamp<Index>(std::lround(std::sqrt(double(corners.size()) / 6)), 1, 1024)),
      starts_(square(side_) + 1) {
  for_bins([&](Index bin, std::size_t) { ++starts_[bin]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  members_.resize(starts_.back());
  for_bins([&](Index bin, std::size_t first) { members_[--starts_[bin]] = std::uint32_t(first); });
}

std::vector<Crossing> Rays::crossings(const Vec3& point) const {
  const double y = point[y_], z = point[z_];
  std::vector<Crossing> found;
  const Index bin = bin_of(z, z_) * side_ + bin_of(y, y_);
  for (Index member = starts_[bin]; member < starts_[bin + 1]; ++member) {
    const Corner* const triangle = &corners_[members_[member]];
    const auto straddles = [&](int axis, double level) {
      return ((triangle[0][axis] > level) + (triangle[1][axis] > level) + (triangle[2][axis] > level)) % 3;
    };
    if (straddles(y_, y) * straddles(z_, z) == 0) continue;
    struct End {
      double x, y;
    } rising{}, falling{};  // where the triangle's outline passes this z
    for (int i = 0; i < 3; ++i) {
      const Corner &from = triangle[i], &to = triangle[(i + 1) % 3];
      if ((from[z_] > z) == (to[z_] > z)) continue;
      const bool rises = to[z_] > z;
      const Corner &a = rises ? from : to, &b = rises ? to : from;
      const double t = (z - a[z_]) / (double(b[z_]) - a[z_]);
      (rises ? rising : falling) = End{a[x_] + t * (double(b[x_]) - a[x_]), a[y_] + t * (double(b[y_]) - a[y_])};
    }
    if ((rising.y > y) == (falling.y > y)) continue;
    found.push_back({std::lerp(rising.x, falling.x, (y - rising.y) / (falling.y - rising.y)), members_[member] / 3,
                     rising.y > y ? -1 : 1});
  }
  std::ranges::sort(found, {}, &Crossing::at);
  return found;
}

}  // namespace aureole
