#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/types.hpp"

namespace aureole {

/// The longest side of a box, in voxels.
inline constexpr Index longest_side = 10'000'000;

/// Consecutive voxels of one material along x.
struct Run {
  std::int32_t x, y, z, length;
  std::int32_t material;  ///< From 0. Equal to the domain, except in voxels that a boundary cuts.
  Index offset = 0;       ///< The first voxel's number among this rank's voxels.

  friend bool operator==(const Run&, const Run&) = default;
};

/// One rank's slab of a particle, in file order: x fastest, z slowest.
struct Voxels {
  Int3 box;
  std::vector<Run> runs;
  std::vector<Index> cuts;  ///< Rank r holds layers [cuts[r], cuts[r + 1]).
  Range slab;
  Index count = 0;  ///< In this slab.
  Index first = 0;  ///< In the slabs below.
  Index total = 0;

  friend bool operator==(const Voxels&, const Voxels&) = default;

  std::span<const Run> layer(Index z) const {
    return {std::ranges::lower_bound(runs, z, {}, &Run::z), std::ranges::upper_bound(runs, z, {}, &Run::z)};
  }

  /// Calls visit(run) for the runs, cut as needed, that hold the voxels numbered `numbers` on this rank.
  void for_runs(Range numbers, auto visit) const {
    if (numbers.size() <= 0) return;
    auto run = std::ranges::upper_bound(runs, numbers.begin, {}, &Run::offset) - 1;
    for (; run != runs.end() && run->offset < numbers.end; ++run) {
      Run part = *run;
      part.offset = std::max(run->offset, numbers.begin);
      part.x += std::int32_t(part.offset - run->offset);
      part.length = std::int32_t(std::min(run->offset + run->length, numbers.end) - part.offset);
      visit(part);
    }
  }

  /// Calls visit(number, cell, material) for each of those voxels.
  void for_each(Range numbers, auto visit) const {
    for_runs(numbers, [&](const Run& run) {
      for (Index i = 0; i < run.length; ++i) visit(run.offset + i, Int3{run.x + i, run.y, run.z}, run.material);
    });
  }

  /// The position of a cell's centre from the centre of the box, for voxels with these sides.
  Vec3 position(const Int3& cell, const Vec3& sides) const {
    return elementwise(to_real(cell) - 0.5 * to_real(box - Int3{1, 1, 1}), sides);
  }
};

/// Appends one voxel to runs in file order.
inline void append_voxel(std::vector<Run>& runs, const Int3& cell, Index material) {
  if (!runs.empty()) {
    Run& last = runs.back();
    if (Int3{last.x + last.length, last.y, last.z} == cell && last.material == material) {
      ++last.length;
      return;
    }
  }
  runs.push_back({std::int32_t(cell.x), std::int32_t(cell.y), std::int32_t(cell.z), 1, std::int32_t(material)});
}

}  // namespace aureole
