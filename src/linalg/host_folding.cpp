#include "linalg/host_folding.hpp"

#include <atomic>

namespace aureole {

std::vector<FoldPiece> fold_pieces(const Voxels& voxels, std::span<const int> axes) {
  const Int3& box = voxels.box;
  std::vector<Range> rows(voxels.slab.size() * box.y);  // the numbers of their voxels
  const auto row_at = [&](const Int3& cell) -> Range& { return rows[(cell.z - voxels.slab.begin) * box.y + cell.y]; };
  for (const Run& run : voxels.runs) {
    Range& row = row_at({0, run.y, run.z});
    row = {row.size() == 0 ? run.offset : row.begin, run.offset + run.length};
  }
  std::vector<FoldPiece> pieces;
  Index first = 0;
  const auto add = [&](const Int3& cell, Range places, int own_images) {
    if (places.size() == 0) return;
    FoldPiece& piece = pieces.emplace_back(FoldPiece{first, places.size(), own_images, {}});
    for (std::size_t image = 0; image < 1U << axes.size(); ++image) {
      Int3 mirrored = cell;
      for (std::size_t plane = 0; plane < axes.size(); ++plane) {
        if ((image >> plane & 1) != 0) mirrored[axes[plane]] = box[axes[plane]] - 1 - cell[axes[plane]];
      }
      const Range row = row_at(mirrored);
      piece.images.at(image) = axes[0] == 0 && image % 2 != 0 ? row.end - 1 - places.begin : row.begin + places.begin;
    }
    first += places.size();
  };
  for (Index i = 0; i < std::ssize(rows); ++i) {
    const Int3 cell{box.x, i % box.y, voxels.slab.begin + i / box.y};  // the row's upper end
    int own_images = 1;
    for (const int axis : axes) own_images *= 2 * cell[axis] + 1 == box[axis] ? 2 : 2 * cell[axis] < box[axis] ? 0 : 1;
    if (own_images == 0) continue;
    // A symmetric row of odd length has a voxel in the plane.
    const Index length = rows[i].size(), half = axes[0] == 0 ? length / 2 : 0,
                beyond = axes[0] == 0 ? length - half : 0;
    add(cell, {half, beyond}, 2 * own_images);
    add(cell, {beyond, length}, own_images);
  }
  return pieces;
}

Voxels upper_part(const Voxels& voxels, std::span<const int> axes) {
  Int3 first;
  for (const int axis : axes) first[axis] = voxels.box[axis] / 2;
  Voxels part{.box = voxels.box - first, .runs = {}, .cuts = voxels.cuts, .slab = voxels.slab};
  part.cuts.back() -= first.z;  // z is folded only where one rank has all layers
  part.slab.end -= first.z;
  for (const Run& run : voxels.runs) {
    const Index start = std::max<Index>(run.x, first.x), length = run.x + run.length - start;
    if (length <= 0 || run.y < first.y || run.z < first.z) continue;
    const Int3 cell = Int3{start, run.y, run.z} - first;
    part.runs.push_back({int(cell.x), int(cell.y), int(cell.z), int(length), run.material, part.count});
    part.count += length;
  }
  part.total = part.count;
  return part;
}

HostFolding::HostFolding(const Context& context, const Voxels& voxels, std::span<const int> axes, InstructionSet set)
    : context_(context),
      kernels_(kernels_for<FoldKernels>(set)),
      axes_(axes.begin(), axes.end()),
      pieces_(fold_pieces(voxels, axes)),
      octant_(upper_part(voxels, axes)),
      space_(context, octant_, set),
      algebra_(context, octant_, kernels_for<HostKernels>(set)) {}

void HostFolding::for_classes(Index count, const std::function<void(Index)>& work) {
  // Threads share the loops of a class well from the first size for each. Each lane takes a work array of its own.
  constexpr Index voxels_for_thread = 8'000, largest_in_lane = 100'000;
  const int threads = context_.threads.count();
  const bool pays = count >= threads || octant_.count < voxels_for_thread * threads;
  const int lanes = pays && octant_.count <= largest_in_lane ? int(std::clamp<Index>(count, 1, threads)) : 1;
  std::atomic<Index> next = lanes;
  context_.threads.for_lanes(lanes, [&](int lane) {
    for (Index i = lane; i < count; i = next++) work(i);
  });
}

void HostFolding::transform(const Vector& whole, const Parts& parts, bool folds) const {
  const PhaseTimer::Scope scope(context_.timer, Phase::vectors);
  FoldJob job{axes_, {}, host_data(whole), {}, {}};
  for (int n = 0; n < classes(); ++n) {
    const auto& [vector, scale] = parts.at(n);
    job.parts.at(n) = vector == nullptr ? nullptr : host_data(*vector);
    job.factors.at(n) = folds ? 1 / scale : scale;
  }
  constexpr Index task_voxels = 4096;
  const Index count = std::ssize(pieces_);
  context_.threads.for_ranges(count, 1 + count * task_voxels / (1 + classes() * octant_.count), [&](Range task) {
    FoldJob own = job;
    own.pieces = std::span(pieces_).subspan(task.begin, task.size());
    kernels_.run(own, whole.precision, folds);
  });
}

}  // namespace aureole
