#pragma once

#include <map>

#include "solvers/driver.hpp"
#include "system/voxel_operator.hpp"

namespace aureole {

/// What a system makes of the polarizabilities, each when first needed. A cut voxel's entries take as long as several
/// iterations, so the solves of one lane share them, unless they depend on the light.
struct VoxelTables {
  std::array<std::optional<VoxelOperator>, 2> roots;  ///< By precision.
  std::optional<VoxelOperator> losses;
  /// For each of a preconditioner's media; empty if it needs none.
  std::map<std::pair<Preconditioner, Precision>, std::vector<MaterialTensors>> weights;
};

}  // namespace aureole
