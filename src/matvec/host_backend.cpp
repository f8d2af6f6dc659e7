#include "linalg/block_algebra.hpp"
#include "linalg/distributed.hpp"
#include "linalg/host_folding.hpp"
#include "linalg/host_space.hpp"
#include "matvec/backend.hpp"
#include "matvec/fftw_convolution.hpp"
#include "matvec/fused_convolution.hpp"

namespace aureole {
namespace {

class HostBackend final : public Backend {
 public:
  HostBackend(const Context& context, const Voxels& voxels, InstructionSet set, FftKind fft)
      : set_(set),
        space_(context, voxels, set),
        algebra_(context, voxels, kernels_for<HostKernels>(set)),
        workspace_(context, voxels, space_),
        make_(fft == FftKind::library ? make_fftw_convolution : kernels_for<FusedKernels>(set).make) {}

  Space& space() override { return space_; }
  std::unique_ptr<Convolution> convolution(const ConvolutionSpec& spec) override { return make_(spec, workspace_); }
  const BlockAlgebra* block_algebra() const override { return &algebra_; }
  std::unique_ptr<Folding> folding(std::span<const int> axes) override {
    if (axes.back() == 2) space_.pair_layers();
    return std::make_unique<HostFolding>(workspace_.context, workspace_.voxels, axes, set_);
  }
  bool is_reentrant() const override { return workspace_.context.ranks.size() == 1; }

 private:
  InstructionSet set_;
  Distributed<HostSpace> space_;
  HostBlockAlgebra algebra_;
  HostWorkspace workspace_;
  decltype(FusedKernels::make) make_;
};

}  // namespace

std::unique_ptr<Backend> make_host_backend(const Context& context, const Voxels& voxels, InstructionSet set,
                                           FftKind fft) {
  return std::make_unique<HostBackend>(context, voxels, set, fft);
}

}  // namespace aureole
