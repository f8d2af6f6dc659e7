#pragma once

#include "model/ladder.hpp"
#include "results/dataset.hpp"

namespace aureole {

/// What one grid of a refinement gave.
struct GridResults {
  double side;  ///< Of a voxel.
  bool is_wave_limited;
  Dataset results;
};

/// The best estimate of each array, with its errors, from these grids, of which the last is the finest. Arrays at the
/// voxels are left out, since each grid has its own.
Dataset grid_limit(const Config& config, std::span<const GridResults> grids);

}  // namespace aureole
