#pragma once

#include "system/convolution_cache.hpp"
#include "tuning/hardware.hpp"

namespace aureole {

/// A back end for one set of voxels, with the convolutions that were last built on it. It can outlive its simulation
/// and serve the next one. A copy shares the back end and those convolutions, and must not outlive the original.
class BackendCache {
 public:
  /// `owners` keep the context's ranks and threads alive.
  BackendCache(const Hardware& hardware, const HardwareConfig& config, const Context& context, Voxels voxels,
               std::vector<std::shared_ptr<void>> owners)
      : owners_(std::move(owners)),
        hardware_(hardware),
        config_(config),
        context_(context),
        voxels_(std::move(voxels)),
        backend_(hardware.make_backend(config, context, voxels_)) {}

  /// Collective.
  bool suits(const Hardware& hardware, const HardwareConfig& config, const Context& context,
             const Voxels& voxels) const {
    const bool same = hardware.accelerators == hardware_.accelerators && hardware.devices == hardware_.devices &&
                      config == config_ && &context.threads == &context_.threads &&
                      context.ranks.size() == context_.ranks.size() && voxels == voxels_;
    return context.ranks.all(same);
  }

  /// On the same hardware.
  std::unique_ptr<BackendCache> for_voxels(Voxels voxels) const {
    auto other = std::make_unique<BackendCache>(hardware_, config_, context_, std::move(voxels), owners_);
    other->store_.lattice_green = store_.lattice_green;
    return other;
  }

  Backend& backend() const { return *backend_; }
  ConvolutionStore& store() { return store_; }

 private:
  std::vector<std::shared_ptr<void>> owners_;
  Hardware hardware_;
  HardwareConfig config_;
  Context context_;
  Voxels voxels_;
  std::shared_ptr<Backend> backend_;
  ConvolutionStore store_;
};

}  // namespace aureole
