#pragma once

#include <algorithm>
#include <vector>

#include "core/types.hpp"

namespace aureole {

/// A coarse grid over a shape's box, which lists the items that may matter in each cell.
class Bins {
 public:
  Bins(const Vec3& extent, std::size_t items)
      : extent_(extent),
        side_(std::clamp<Index>(std::lround(4 * std::cbrt(double(items))), 1, 128)),
        density_{double(side_) / extent.x, double(side_) / extent.y, double(side_) / extent.z},
        lists_(cube(side_)) {}

  /// For a point beyond the box, those of the nearest cell.
  const std::vector<int>& at(const Vec3& point) const { return lists_[number(cell_of(point))]; }
  Vec3 cell_sides() const { return 1 / double(side_) * extent_; }

  /// Calls visit(list, centre) for each cell that the box between these corners reaches into.
  void for_cells(this auto& self, const Vec3& low, const Vec3& high, auto visit) {
    const Int3 first = self.cell_of(low), last = self.cell_of(high);
    for (Index z = first.z; z <= last.z; ++z) {
      for (Index y = first.y; y <= last.y; ++y) {
        for (Index x = first.x; x <= last.x; ++x) {
          const Vec3 centre = elementwise(to_real({x, y, z}) + Vec3{0.5, 0.5, 0.5}, self.cell_sides());
          visit(self.lists_[self.number({x, y, z})], centre - 0.5 * self.extent_);
        }
      }
    }
  }
  void add(int item, const Vec3& low, const Vec3& high) {
    for_cells(low, high, [&](std::vector<int>& list, const Vec3&) { list.push_back(item); });
  }

 private:
  Int3 cell_of(const Vec3& r) const {
    Int3 cell;
    for (int axis = 0; axis < 3; ++axis)
      cell[axis] = Index(std::clamp(r[axis] * density_[axis] + 0.5 * double(side_), 0.0, double(side_ - 1)));
    return cell;
  }
  Index number(const Int3& cell) const { return (cell.z * side_ + cell.y) * side_ + cell.x; }

  Vec3 extent_;
  Index side_;
  Vec3 density_;  // cells in a unit of length
  std::vector<std::vector<int>> lists_;
};

}  // namespace aureole
