#pragma once

#include <functional>

#include "parallel/context.hpp"
#include "shapes/grid.hpp"

namespace aureole {

/// The runs in some layers of the box, in file order.
using LayerSource = std::function<std::vector<Run>(Range layers)>;

/// The voxels whose centres lie in the shape, each cell split into jagged^3. The arguments must outlive the source.
LayerSource staircase(const Shape& shape, const Grid& grid, Threads& threads);

/// Deals the layers out to the ranks, balanced by voxels.
Voxels distribute(const Int3& box, const LayerSource& source, Communicator& ranks);

/// Sets the counts and the runs' offsets, given the voxels in each layer of the box.
void number_voxels(Voxels& voxels, std::span<const double> counts);

/// The voxels in each layer of the box, over all ranks.
std::vector<double> layer_counts(Index layers, std::span<const Run> runs, Communicator& ranks);

}  // namespace aureole
