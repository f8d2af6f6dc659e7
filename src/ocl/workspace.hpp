#pragma once

#include "ocl/device_space.hpp"
#include "parallel/plane_exchange.hpp"

namespace aureole {

/// Device memory that only grows, losing its contents when it does.
class GrowingBuffer {
 public:
  const cl::Buffer& reserve(Device& device, Index bytes) {
    if (bytes > bytes_) {
      buffer_ = cl::Buffer();
      buffer_ = device.allocate(bytes_ = bytes);
    }
    return buffer_;
  }

 private:
  cl::Buffer buffer_;
  Index bytes_ = -1;
};

/// The arrays [ky][layer][row] of one or both branches of y. Each is a buffer of its own, and no larger than half a
/// table of the tensor: so none exceeds a quarter of the device's memory, which is the least that a buffer may be.
struct Branches {
  std::array<cl::Buffer, 2> buffers;
  Index count;
};

/// What the convolutions of one particle share on a device.
class DeviceWorkspace {
 public:
  DeviceWorkspace(const Context& context, const Voxels& voxels, Device& device, DeviceSpace& space)
      : context(context), voxels(voxels), device(device), space(space), exchange(context.ranks, context.timer, false) {}

  Branches branches(Index count, Index bytes) { return reserve(branches_, count, bytes); }
  /// For planes transformed along z.
  const cl::Buffer& expanded(Index bytes) { return expanded_.reserve(device, bytes); }

  /// Gets whole planes, the first of them at number `first` of the buffers.
  using Process = std::function<void(Range planes, const Branches& whole, Index first)>;

  /// Visits this rank's planes, `batch` at a time. Between ranks they pass through the host.
  void visit(const Branches& parts, Index planes, const std::vector<Index>& cuts, Index row_bytes, Index batch,
             PlaneExchange::Trip trip, const Process& process);

  const Context context;
  const Voxels& voxels;
  Device& device;
  DeviceSpace& space;
  PlaneExchange exchange;

 private:
  Branches reserve(std::array<GrowingBuffer, 2>& buffers, Index count, Index bytes);
  /// Between the buffers and the host's array [row][branch].
  void copy(const Branches& branches, std::byte* host, Index rows, Index row_bytes, bool to_host);

  std::array<GrowingBuffer, 2> branches_, staged_;
  GrowingBuffer expanded_;
  Buffer host_;
};

}  // namespace aureole
