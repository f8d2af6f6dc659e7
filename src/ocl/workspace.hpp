#pragma once

#include "linalg/distributed.hpp"
#include "ocl/axis.hpp"
#include "ocl/device_space.hpp"
#include "parallel/plane_exchange.hpp"

namespace aureole {

/// The arrays [ky][layer][row] of one or both branches of y. Each is an array of its own, which halves the largest.
struct Branches {
  std::array<DeviceArray, 2> buffers;
  Index count;
};

/// The voxels of one class of a Folding, and their vectors.
struct ClassSpace {
  ClassSpace(const Context& context, const Voxels& whole, std::span<const int> axes, Device& device);

  const Voxels voxels;
  Distributed<DeviceSpace> space;
};

/// What the convolutions of one particle share on a device.
class DeviceWorkspace {
 public:
  DeviceWorkspace(const Context& context, const Voxels& voxels, Device& device, FusedAxes& fused_axes, DeviceArray map)
      : context(context),
        voxels(voxels),
        device(device),
        fused_axes(fused_axes),
        map(std::move(map)),
        exchange(context.ranks, context.timer, false) {}

  Branches branches(Index count, Index bytes) const {
    return {{device.allocate(bytes), count > 1 ? device.allocate(bytes) : nullptr}, count};
  }

  /// For the mirror planes across these axes. Any thread may call this.
  ClassSpace& class_space(const std::vector<int>& axes);

  /// Gets whole planes, the first of them at number `first` of the buffers.
  using Process = std::function<void(Range planes, const Branches& whole, Index first)>;

  /// Visits this rank's planes, `batch` at a time. Between ranks they pass through the host.
  void visit(const Branches& parts, Index planes, const std::vector<Index>& cuts, Index row_bytes, Index batch,
             PlaneExchange::Trip trip, const Process& process);

  const Context context;
  const Voxels& voxels;
  Device& device;
  FusedAxes& fused_axes;
  const DeviceArray map;  ///< For each cell of the slab, its voxel's number or -1.
  PlaneExchange exchange;

 private:
  /// Between the buffers and the host's array [row][branch].
  void copy(const Branches& branches, std::byte* host, Index rows, Index row_bytes, bool to_host);

  Buffer host_;
  std::mutex mutex_;
  std::map<std::vector<int>, ClassSpace> class_spaces_;
};

}  // namespace aureole
