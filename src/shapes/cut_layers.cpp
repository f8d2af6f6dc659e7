#include "shapes/cut_layers.hpp"

namespace aureole {

UniquePart::UniquePart(const Shape& shape, const Grid& grid)
    : box_(grid.box),
      domains_(shape.domains),
      mirrors_{shape.symmetry.mirror_x, shape.symmetry.mirror_y, shape.symmetry.mirror_z} {}

CutVoxel* UniquePart::append(const Int3& cell, CutVoxel::Shares shares, double negligible, NormalSum normals,
                             CutLayer& layer) const {
  shares.round(negligible);
  if (shares.is_whole()) {
    if (shares[0].domain != outside) append_voxel(layer.runs, {cell.x, cell.y, 0}, shares[0].domain - 1);
    return nullptr;
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (mirrors_.at(axis) && image(cell[axis], axis) == cell[axis])
      normals[3 + (axis + 1) % 3] = normals[3 + (axis + 2) % 3] = 0;
  }
  append_voxel(layer.runs, {cell.x, cell.y, 0}, domains_ + std::ssize(layer.cuts));
  return &layer.cuts.emplace_back(shares, Facing(normals));
}

CutLayer UniquePart::unfolded(const CutLayer& part, bool below) const {
  CutLayer layer;
  const auto add = [&](Run run, Index y, bool behind) {
    if (run.material >= domains_) {
      CutVoxel cut = part.cuts[run.material - domains_];
      if (behind) cut.facing.mirror(0);
      if (y != run.y) cut.facing.mirror(1);
      if (below) cut.facing.mirror(2);
      // Neighbours that are alike, as on a face along x, share one material and one run.
      if (layer.cuts.empty() || layer.cuts.back() != cut) layer.cuts.push_back(cut);
      run.material = domains_ + std::int32_t(layer.cuts.size()) - 1;
    }
    append_voxel(layer.runs, {run.x, y, 0}, run.material);
    layer.runs.back().length += run.length - 1;
  };
  for (Index y = 0; y < box_.y; ++y) {
    const Index original = along(1).contains(y) ? y : image(y, 1);
    const std::span row(std::ranges::lower_bound(part.runs, original, {}, &Run::y),
                        std::ranges::upper_bound(part.runs, original, {}, &Run::y));
    for (auto from_end = row.rbegin(); from_end != row.rend(); ++from_end) {
      Run run = *from_end;
      run.x = std::int32_t(image(run.x + run.length - 1, 0));
      run.length = std::min(run.length, std::int32_t(along(0).begin) - run.x);
      if (run.length > 0) add(run, y, true);
    }
    for (const Run& run : row) add(run, y, false);
  }
  return layer;
}

std::vector<Run> UniquePart::whole_layers(Range layers, const LayerMaker& make, Threads& threads,
                                          std::vector<CutVoxel>& cuts) const {
  cuts.clear();
  if (layers.size() == 0) return {};
  const auto original = [&](Index z) { return along(2).contains(z) ? z : image(z, 2); };
  Index lowest = box_.z, highest = 0;
  for (Index z = layers.begin; z < layers.end; ++z) {
    lowest = std::min(lowest, original(z));
    highest = std::max(highest, original(z));
  }
  std::vector<CutLayer> parts = make({lowest, highest + 1}), whole(layers.size());
  threads.for_each(layers.size(), [&](Index i) {
    const Index z = layers.begin + i;
    whole[i] = unfolded(parts[original(z) - lowest], original(z) != z);
  });
  parts.clear();

  // Layers that are alike, as along a prism, share their materials.
  std::vector<Index> first_run(1), first_cut;
  Index cut_count = 0;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const bool repeats = i > 0 && whole[i] == whole[i - 1];
    first_run.push_back(first_run.back() + std::ssize(whole[i].runs));
    first_cut.push_back(repeats ? first_cut.back() : cut_count);
    if (!repeats) cut_count += std::ssize(whole[i].cuts);
  }
  std::vector<Run> runs(first_run.back());
  cuts.resize(cut_count);
  threads.for_each(layers.size(), [&](Index i) {
    const CutLayer layer = std::move(whole[i]);
    const bool last_of_its_kind = i + 1 == layers.size() || first_cut[i + 1] != first_cut[i];
    if (last_of_its_kind) std::ranges::copy(layer.cuts, cuts.begin() + first_cut[i]);
    std::ranges::transform(layer.runs, runs.begin() + first_run[i], [&](Run run) {
      run.z = std::int32_t(layers.begin + i);
      if (run.material >= domains_) run.material += std::int32_t(first_cut[i]);
      return run;
    });
  });
  return runs;
}

}  // namespace aureole
