#pragma once

#include <memory>
#include <vector>

#include "core/types.hpp"
#include "ocl/opencl.hpp"

namespace aureole {

/// A stretch of a buffer on a device.
struct Allocation {
  const cl::Buffer& buffer;
  Index offset, bytes;
};

/// Null for an array that is left out. The memory is free again when the last copy goes.
using DeviceArray = std::shared_ptr<const Allocation>;

/// Hands out a device's memory to any thread. Small arrays share one buffer, the arena, so that one launch can reach
/// those of many fields. A large one has a buffer of its own, which waits for the next array of the same size.
class DeviceMemory {
 public:
  /// It frees buffers only when `queue` has done with them.
  DeviceMemory(const cl::Device& device, const cl::Context& context, const cl::CommandQueue& queue);

  /// Later arrays come from an arena of at least this size, or from a small one if it is zero.
  void reserve_arena(Index bytes);
  /// Null if the arena has no room.
  DeviceArray from_arena(Index bytes);
  DeviceArray with_own_buffer(Index bytes);
  /// Many arrays of one size outside the arena, in as few buffers as the device allows.
  std::vector<DeviceArray> with_own_buffers(Index count, Index bytes);

  /// The most that arrays took at one time since the last call.
  Index take_peak();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace aureole
