// Divides the points of a near field into tiles, and chooses for each the quickest way that fits in memory.
#pragma once

#include <optional>

#include "observables/lattice_sums.hpp"

namespace aureole {

struct FieldTile {
  enum class Way { plain_sum, joined_box, blocks, outgoing_waves };
  Way way = Way::plain_sum;
  Range members;  ///< In FieldTiles::order.
  Region region = {};
  Int3 block = {};
  int degree = 0;    ///< Of the outgoing waves.
  double cost = 0;   ///< In terms of a plain sum: one voxel at one point.
  double bytes = 0;  ///< At its peak.
};

struct FieldTiles {
  std::vector<Index> order;  ///< The points' numbers, tile by tile.
  std::vector<FieldTile> tiles;
};

struct TileSetting {
  SourceLattice from;
  double voxels;
  bool is_sparse;  ///< Whether the box is too empty for a convolution.
  double floor;    ///< Points below this z are in a substrate, and are left out.
  double spare_bytes;
  /// Of the sphere round the voxels, if it is known to be smaller than that round the box.
  std::optional<double> radius = {};

  /// A point, given in voxel sides from the centre of the box, in cell numbers.
  Vec3 in_cells(const Vec3& r) const {
    const Vec3& sides = from.lattice.sides;
    return 0.5 * to_real(from.box - Int3{1, 1, 1}) + Vec3{r.x / sides.x, r.y / sides.y, r.z / sides.z};
  }
};

/// The points are in voxel sides from the centre of the box.
FieldTiles divide_into_tiles(const TileSetting& setting, std::span<const Vec3> points);

}  // namespace aureole
