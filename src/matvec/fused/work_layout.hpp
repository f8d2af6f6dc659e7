#pragma once

#include <utility>
#include <vector>

#include "matvec/fused/pack.hpp"
#include "parallel/plane_exchange.hpp"
#include "shapes/voxels.hpp"

namespace aureole::AUREOLE_ISA {

/// The array between the passes: for each ky, rank, branch of y and layer z of that rank, a row whose lanes are
/// 3 x + component. Only the packs that a layer's voxels reach are kept.
template <class T>
struct WorkLayout {
  struct Layer {
    Range packs;
    std::array<Index, 2> offsets;  ///< Of each branch in a whole plane. A lone branch has both.

    /// Where pack 0 of a branch would be.
    Index origin(int branch) const { return offsets[branch] - packs.begin; }
  };

  WorkLayout(const Voxels& voxels, Index planes, int branches, Communicator& ranks, PlaneExchange& exchange)
      : branches(branches), row_packs(ceil_div(3 * voxels.box.x, lanes<T>)) {
    std::vector<double> ends(2 * voxels.box.z);
    for (Index z = voxels.slab.begin; z < voxels.slab.end; ++z) {
      Index low = voxels.box.x, high = 0;
      for (const Run& run : voxels.layer(z)) {
        low = std::min<Index>(low, run.x);
        high = std::max<Index>(high, run.x + run.length);
      }
      const Index first = 3 * std::min(low, high) / lanes<T>;
      ends[2 * z] = double(first);
      ends[2 * z + 1] = double(ceil_div(3 * high, lanes<T>));
    }
    ranks.sum(ends);
    for (Index z = 0; z < voxels.box.z; ++z) layers.push_back({{Index(ends[2 * z]), Index(ends[2 * z + 1])}, {}});
    Index offset = 0;
    std::vector<Index> starts{0};
    for (int rank = 0; rank < ranks.size(); ++rank) {
      for (int branch = 0; branch < branches; ++branch) {
        for (Index z = voxels.cuts[rank]; z < voxels.cuts[rank + 1]; ++z) {
          layers[z].offsets.at(branch) = std::exchange(offset, offset + odd_pitch(layers[z].packs.size()));
        }
      }
      starts.push_back(offset);
    }
    for (Layer& layer : layers) layer.offsets[1] = layer.offsets[branches - 1];
    shared = exchange.shared_planes(planes * odd_pitch(offset) * Index(sizeof(Pack<T>))) != nullptr;
    part_start = shared ? 0 : starts[ranks.rank()];
    part_pitch = odd_pitch(shared ? offset : starts[ranks.rank() + 1] - part_start);
    in_bytes = {planes, {}, part_pitch * Index(sizeof(Pack<T>))};
    for (const Index start : starts) in_bytes.cuts.push_back(start * Index(sizeof(Pack<T>)));
  }

  bool exceeds_cache() const { return in_bytes.planes * in_bytes.part_pitch > (1 << 20); }

  int branches;  ///< Of y: one if that axis is cyclic.
  Index row_packs;
  std::vector<Layer> layers;
  bool shared;                   ///< Whether the ranks work in one array of whole planes.
  Index part_start, part_pitch;  ///< What this rank's array holds of a plane.
  PlaneLayout in_bytes;
};

}  // namespace aureole::AUREOLE_ISA
