// Products of blocks on a device.
#pragma once

#include "linalg/block_algebra.hpp"
#include "ocl/device.hpp"

namespace aureole {

/// Null on a device whose work-groups are too small. A BLAS would need the columns in one array, could not join the
/// launches of several threads, and gives a product of two long, thin blocks to a single work-group.
std::unique_ptr<BlockAlgebra> make_device_block_algebra(const Context& context, const Voxels& voxels, Device& device);

}  // namespace aureole
