#pragma once

#include <memory>

#include "linalg/space.hpp"
#include "matvec/convolution.hpp"
#include "parallel/context.hpp"
#include "shapes/voxels.hpp"

namespace aureole {

/// The sum over all pairs of voxels, which needs no box. It runs on the host, for vectors of any space.
std::unique_ptr<Convolution> make_direct_product(const ConvolutionSpec& spec, const Context& context,
                                                 const Voxels& voxels, Space& space);

/// Whether that is cheaper than transforming the box.
bool prefers_direct_product(double voxels, const Int3& box);

/// The memory in which it keeps the pairs' tensors; beyond a limit they are computed for each product.
double direct_product_bytes(double voxels);

}  // namespace aureole
