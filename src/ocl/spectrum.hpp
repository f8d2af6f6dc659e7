#pragma once

#include "matvec/convolution.hpp"
#include "ocl/axis.hpp"
#include "ocl/workspace.hpp"

namespace aureole {

using Axes = std::array<std::shared_ptr<AxisTransform>, 3>;

/// The spectra of an Octant's tables for this rank's planes, computed on the device.
Tables make_spectra(const ConvolutionSpec& spec, const Int3& lengths, const Axes& axes, DeviceWorkspace& workspace);

}  // namespace aureole
