#pragma once

#include <vector>

#include "core/memory.hpp"
#include "linalg/host_space.hpp"
#include "parallel/context.hpp"
#include "parallel/plane_exchange.hpp"
#include "shapes/voxels.hpp"

namespace aureole {

/// The scratch memory that all convolutions of one particle share.
class HostWorkspace {
 public:
  HostWorkspace(const Context& context, const Voxels& voxels, const HostSpace& space)
      : context(context),
        voxels(voxels),
        space(space),
        exchange(context.ranks, context.timer, context.ranks_may_share_memory),
        by_worker_(context.threads.count()) {}

  /// The array between the passes of one product. Each lane has one.
  std::byte* work(Index bytes) { return by_worker_[context.threads.lane()].work.reserve(bytes); }
  /// For one task of a pass.
  std::byte* scratch(Index bytes) { return by_worker_[context.threads.worker()].scratch.reserve(bytes); }

  const Context context;
  const Voxels& voxels;
  const HostSpace& space;
  PlaneExchange exchange;

 private:
  struct Arrays {
    Buffer work, scratch;
  };
  std::vector<Arrays> by_worker_;
};

}  // namespace aureole
