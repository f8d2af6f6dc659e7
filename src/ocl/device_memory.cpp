#include "ocl/device_memory.hpp"

#include <oneapi/tbb/spin_mutex.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "core/error.hpp"

namespace aureole {
namespace {

/// For the small arrays of a large problem.
constexpr Index usual_arena_bytes = 16 << 20;

/// So that one array cannot fill it.
constexpr Index arena_over_largest_array = 2;

struct Arena {
  Arena(cl::Buffer buffer, Index bytes) : buffer(std::move(buffer)), bytes(bytes), gaps{{0, bytes}} {}

  /// The first gap that is wide enough, or -1.
  Index take(Index wanted) {
    const auto gap = std::ranges::find_if(gaps, [=](const auto& each) { return each.second >= wanted; });
    if (gap == gaps.end()) return -1;
    const auto [offset, width] = *gap;
    gaps.erase(gap);
    if (width > wanted) gaps[offset + wanted] = width - wanted;
    return offset;
  }

  void give_back(Index offset, Index width) {
    if (const auto after = gaps.find(offset + width); after != gaps.end()) {
      width += after->second;
      gaps.erase(after);
    }
    const auto gap = gaps.emplace(offset, width).first;
    if (gap == gaps.begin()) return;
    if (const auto before = std::prev(gap); before->first + before->second == offset) {
      before->second += width;
      gaps.erase(gap);
    }
  }

  cl::Buffer buffer;
  Index bytes;
  std::map<Index, Index> gaps;  // their widths, by offset
};

}  // namespace

struct DeviceMemory::State {
  cl::Buffer new_buffer(Index bytes) {
    if (bytes > largest_buffer)
      throw Error("an array of {} MB exceeds the OpenCL device's limit of {} MB", bytes >> 20, largest_buffer >> 20);
    if (!idle.empty()) queue.finish();
    idle.clear();
    cl_int status = CL_SUCCESS;
    cl::Buffer buffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
    check(status, "allocating memory");
    return buffer;
  }
  void count(Index bytes) { peak = std::max(peak, taken += bytes); }

  cl::Context context;
  cl::CommandQueue queue;
  Index largest_buffer, alignment;
  tbb::spin_mutex mutex = {};  // it is held for less time than a thread takes to wake
  std::shared_ptr<Arena> arena = {};
  std::multimap<Index, std::shared_ptr<cl::Buffer>> idle = {};
  Index taken = 0, peak = 0;
};

DeviceMemory::DeviceMemory(const cl::Device& device, const cl::Context& context, const cl::CommandQueue& queue)
    : state_(new State{context, queue, Index(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()),
                       std::max<Index>(256, device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8)}) {}

void DeviceMemory::reserve_arena(Index bytes) {
  State& state = *state_;
  const std::scoped_lock lock(state.mutex);
  const Index size = std::min(bytes > 0 ? bytes : usual_arena_bytes, state.largest_buffer);
  if (state.arena && (bytes > 0 ? state.arena->bytes >= size : state.arena->bytes == size)) return;
  state.arena = std::make_shared<Arena>(state.new_buffer(size), size);
}

DeviceArray DeviceMemory::from_arena(Index bytes) {
  State& state = *state_;
  bytes = round_up(std::max<Index>(1, bytes), state.alignment);
  const std::scoped_lock lock(state.mutex);
  if (!state.arena) state.arena = std::make_shared<Arena>(state.new_buffer(usual_arena_bytes), usual_arena_bytes);
  const Index offset = arena_over_largest_array * bytes > state.arena->bytes ? -1 : state.arena->take(bytes);
  if (offset < 0) return nullptr;
  state.count(bytes);
  return {new Allocation{state.arena->buffer, offset, bytes},
          [state = state_, arena = state.arena](const Allocation* freed) {
            const std::unique_ptr<const Allocation> owned(freed);
            const std::scoped_lock lock(state->mutex);
            arena->give_back(freed->offset, freed->bytes);
            state->count(-freed->bytes);
          }};
}

DeviceArray DeviceMemory::with_own_buffer(Index bytes) {
  State& state = *state_;
  bytes = round_up(std::max<Index>(1, bytes), state.alignment);
  const std::scoped_lock lock(state.mutex);
  const auto reused = state.idle.extract(bytes);
  const auto buffer = reused ? reused.mapped() : std::make_shared<cl::Buffer>(state.new_buffer(bytes));
  state.count(bytes);
  return {new Allocation{*buffer, 0, bytes}, [state = state_, buffer](const Allocation* freed) {
            const std::unique_ptr<const Allocation> owned(freed);
            const std::scoped_lock lock(state->mutex);
            state->idle.emplace(freed->bytes, buffer);
            state->count(-freed->bytes);
          }};
}

std::vector<DeviceArray> DeviceMemory::with_own_buffers(Index count, Index bytes) {
  bytes = round_up(std::max<Index>(1, bytes), state_->alignment);
  const Index in_each = std::max<Index>(1, state_->largest_buffer / bytes);
  std::vector<DeviceArray> arrays;
  arrays.reserve(count);
  DeviceArray whole;
  for (Index i = 0; i < count; ++i) {
    if (i % in_each == 0) whole = with_own_buffer(std::min(in_each, count - i) * bytes);
    arrays.emplace_back(new Allocation{whole->buffer, i % in_each * bytes, bytes},
                        [whole](const Allocation* part) { delete part; });
  }
  return arrays;
}

Index DeviceMemory::take_peak() {
  const std::scoped_lock lock(state_->mutex);
  return std::exchange(state_->peak, state_->taken);
}

}  // namespace aureole
