#pragma once

#include <memory>

#include "matvec/convolution.hpp"
#include "matvec/host_workspace.hpp"

namespace aureole {

/// The convolution on our own vector kernels, compiled once per instruction set.
struct FusedKernels {
  std::unique_ptr<Convolution> (*make)(const ConvolutionSpec&, HostWorkspace&);

  static const FusedKernels& baseline();
  static const FusedKernels& avx2();
  static const FusedKernels& avx512();
};

}  // namespace aureole
