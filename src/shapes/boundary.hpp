// The voxels of a shape whose surface cuts them. Each call of these sources replaces `cuts`, whose entry i is material
// shape.domains + i. The arguments must outlive the source.
#pragma once

#include "shapes/cut_voxel.hpp"
#include "shapes/voxelize.hpp"

namespace aureole {

/// Every voxel that the shape reaches into, with the fraction of its volume that each domain fills.
LayerSource smooth_boundary(const Shape& shape, const Grid& grid, Threads& threads, std::vector<CutVoxel>& cuts);

/// The voxels that filtered_boundary needs beyond the shape, on each side.
inline constexpr Index filter_halo = 2;

/// Each domain's indicator under a low-pass filter, sampled at the voxels' centres. Unlike the mean over a voxel, that
/// keeps the Fourier components near twice the wavenumber, which make the reflections. Where the grid has a thinner
/// halo along z, what would leave the box is folded back into it, so that nothing reaches into a substrate.
LayerSource filtered_boundary(const Shape& shape, const Grid& grid, Threads& threads, std::vector<CutVoxel>& cuts);

}  // namespace aureole
