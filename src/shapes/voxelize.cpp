#include "shapes/voxelize.hpp"

#include <numeric>

namespace aureole {
namespace {

std::vector<Run> sample_layer(const Shape& shape, const Int3& cells, const Grid& grid, Index z) {
  const Vec3& sides = grid.sides;
  const auto coordinate = [&](int axis, Index i) {
    return (double(i) + 0.5 - double(cells[axis]) / 2) * (sides[axis] / sides.x) * (1 / (double(cells.x) - grid.spare));
  };
  std::vector<double> xs(cells.x);
  for (Index x = 0; x < cells.x; ++x) xs[x] = coordinate(0, x);
  std::vector<Run> runs;
  for (Index y = 0; y < cells.y; ++y) {
    const Probe row(shape, {0, coordinate(1, y), coordinate(2, z)}, 0);
    for (Index x = 0; x < cells.x; ++x) {
      if (const int domain = row.at(xs[x]); domain != outside) append_voxel(runs, {x, y, z}, domain - 1);
    }
  }
  return runs;
}

std::vector<Run> refine(std::vector<Run> coarse, std::int32_t factor, Range layers) {
  if (factor == 1) return coarse;
  std::vector<Run> fine;
  for (const Run& run : coarse) {
    for (std::int32_t z = run.z * factor; z < (run.z + 1) * factor; ++z) {
      for (std::int32_t y = run.y * factor; y < (run.y + 1) * factor && layers.contains(z); ++y) {
        fine.push_back({run.x * factor, y, z, run.length * factor, run.material});
      }
    }
  }
  std::ranges::stable_sort(fine, {}, [](const Run& run) { return std::pair(run.z, run.y); });
  return fine;
}

/// Joins the runs that make(z) gives for each layer.
std::vector<Run> collect_layers(Range layers, Threads& threads, const std::function<std::vector<Run>(Index)>& make) {
  std::vector<std::vector<Run>> parts(layers.size());
  threads.for_each(layers.size(), [&](Index i) { parts[i] = make(layers.begin + i); });
  std::vector<Run> runs;
  for (const auto& part : parts) runs.insert(runs.end(), part.begin(), part.end());
  return runs;
}

}  // namespace

LayerSource staircase(const Shape& shape, const Grid& grid, Threads& threads) {
  return [&](Range layers) {
    const Index factor = grid.jagged;
    const Int3 cells{grid.box.x / factor, grid.box.y / factor, grid.box.z / factor};
    const Range coarse{layers.begin / factor, ceil_div(layers.end, factor)};
    const auto sample = [&](Index z) { return sample_layer(shape, cells, grid, z); };
    return refine(shape.cells ? shape.cells->runs(cells, coarse) : collect_layers(coarse, threads, sample),
                  std::int32_t(factor), layers);
  };
}

std::vector<double> layer_counts(Index layers, std::span<const Run> runs, Communicator& ranks) {
  std::vector<double> counts(layers);
  for (const Run& run : runs) counts[run.z] += run.length;
  ranks.sum(counts);
  return counts;
}

void number_voxels(Voxels& voxels, std::span<const double> counts) {
  voxels.first = Index(std::accumulate(counts.begin(), counts.begin() + voxels.slab.begin, 0.0));
  voxels.total = Index(std::accumulate(counts.begin(), counts.end(), 0.0));
  voxels.count = 0;
  for (Run& run : voxels.runs) {
    run.offset = voxels.count;
    voxels.count += run.length;
  }
}

Voxels distribute(const Int3& box, const LayerSource& source, Communicator& ranks) {
  Voxels voxels;
  voxels.box = box;
  voxels.runs = source(even_share(box.z, ranks.size(), ranks.rank()));
  const std::vector<double> counts = layer_counts(box.z, voxels.runs, ranks);
  voxels.cuts = balanced_cuts(counts, ranks.size());
  voxels.slab = {voxels.cuts[ranks.rank()], voxels.cuts[ranks.rank() + 1]};
  if (ranks.size() > 1) voxels.runs = source(voxels.slab);
  number_voxels(voxels, counts);
  if (voxels.total == 0) throw Error("no voxel centre lies inside the particle: use a finer -grid");
  return voxels;
}

}  // namespace aureole
