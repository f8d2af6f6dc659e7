// Processors other than x86-64 have one family of kernels, and `-isa` refuses the others before they are asked for.
#include "linalg/fold_kernels.hpp"
#include "linalg/host_kernels.hpp"
#include "matvec/fused_convolution.hpp"

namespace aureole {

const HostKernels& HostKernels::avx2() { return baseline(); }
const HostKernels& HostKernels::avx512() { return baseline(); }
const FoldKernels& FoldKernels::avx2() { return baseline(); }
const FoldKernels& FoldKernels::avx512() { return baseline(); }
const FusedKernels& FusedKernels::avx2() { return baseline(); }
const FusedKernels& FusedKernels::avx512() { return baseline(); }

}  // namespace aureole
