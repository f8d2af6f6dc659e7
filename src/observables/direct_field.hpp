#pragma once

#include "observables/field_tiles.hpp"
#include "observables/near_point.hpp"

namespace aureole {

struct DirectFieldSetting {
  struct Method {
    Lattice lattice;
    Precision precision;
    InstructionSet instruction_set;
  };
  Int3 box;
  Method method;
  bool is_sparse;  ///< These two are as in TileSetting.
  double floor;
  int ranks_on_node = 1;  ///< Which share its memory.
};

TileSetting tiling_for(const DirectFieldSetting& setting, std::span<const VoxelDipole> sources);

/// Adds the field that the voxels send straight to each point, and sets the point's place. The sources are in file
/// order, and the points in voxel sides from the centre of the box.
void add_direct_field(const DirectFieldSetting& setting, std::span<const VoxelDipole> sources,
                      std::span<const Vec3> points, std::span<NearField> fields, Threads& threads);

}  // namespace aureole
