// Finds the voxels of one particle among those of another.
#pragma once

#include <functional>

#include "shapes/voxels.hpp"

namespace aureole {

inline constexpr Index no_voxel = -1;

/// Looks cells up, quickest if they come in file order. The voxels must outlive it.
class VoxelFinder {
 public:
  explicit VoxelFinder(const Voxels& voxels) : runs_(voxels.runs) {}

  /// Null if this rank has no voxel there.
  const Run* run_at(const Int3& cell);
  /// The same gives no_voxel.
  Index number_at(const Int3& cell) {
    const Run* run = run_at(cell);
    return run == nullptr ? no_voxel : run->offset + cell.x - run->x;
  }

 private:
  std::span<const Run> runs_;
  std::size_t last_ = 0;
};

/// Whether the cells of two boxes about one centre coincide.
inline bool have_one_centre(const Int3& a, const Int3& b) {
  return ((a.x ^ b.x) & 1) + ((a.y ^ b.y) & 1) + ((a.z ^ b.z) & 1) == 0;
}
/// What takes a cell of one such box to the same place in the other.
inline Int3 shift_between(const Int3& from, const Int3& to) {
  return {(to.x - from.x) / 2, (to.y - from.y) / 2, (to.z - from.z) / 2};
}

/// For each voxel of `of`, the number among `among` of the cell that `image` gives for it.
std::vector<Index> numbers_among(const Voxels& among, const Voxels& of, const std::function<Int3(const Int3&)>& image);
/// The same for the cell at the same place.
std::vector<Index> numbers_among(const Voxels& among, const Voxels& of);

/// The values that have these numbers, with zero for no_voxel.
std::vector<CVec3> picked(std::span<const CVec3> values, std::span<const Index> numbers);

}  // namespace aureole
