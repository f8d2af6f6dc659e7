#pragma once

#include <memory>

#include "matvec/convolution.hpp"
#include "matvec/host_workspace.hpp"

namespace aureole {

/// The plain convolution: zero-padded transforms by FFTW, always computed in double precision.
std::unique_ptr<Convolution> make_fftw_convolution(const ConvolutionSpec& spec, HostWorkspace& workspace);

}  // namespace aureole
