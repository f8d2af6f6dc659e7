#pragma once

#include "matvec/convolution.hpp"
#include "ocl/workspace.hpp"

namespace aureole {

/// Five steps: y, z, x with the multiplication, and back along z and y. An axis too long for local memory uses clFFT.
std::unique_ptr<Convolution> make_device_convolution(const ConvolutionSpec& spec, FftKind fft,
                                                     DeviceWorkspace& workspace);

}  // namespace aureole
