#pragma once

#include "matvec/backend.hpp"
#include "ocl/device.hpp"

namespace aureole {

/// For a device without double precision. It takes the vectors and products in single precision, which are the
/// iterations; the host takes those in double, which are the checks of the residual and all results.
std::unique_ptr<Backend> make_split_backend(std::unique_ptr<Backend> on_host, std::unique_ptr<Backend> on_device,
                                            Device& device, const Voxels& voxels);

}  // namespace aureole
