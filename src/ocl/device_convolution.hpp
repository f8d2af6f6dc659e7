#pragma once

#include "matvec/convolution.hpp"
#include "ocl/workspace.hpp"

namespace aureole {

/// Five steps: y, z, x with the multiplication, and back along z and y. An axis too long for local memory uses clFFT.
std::unique_ptr<Convolution> make_device_convolution(const ConvolutionSpec& spec, FftKind fft,
                                                     DeviceWorkspace& workspace);

/// Along x, y and z, for our own kernels.
std::array<AxisSpec, 3> axis_specs(const ConvolutionSpec& spec, const Int3& box);

}  // namespace aureole
