#include "ocl/device.hpp"

#include <clblast.h>

#include <algorithm>

namespace aureole {
namespace {

/// Compilers take a few bytes of local memory for themselves, and refuse a kernel that leaves them none.
constexpr Index local_margin = 256;

/// Up to this size a copy to the device waits in the queue with the launches.
constexpr Index small_copy_bytes = 4 << 20;

cl::CommandQueue open_queue(const cl::Context& context, const cl::Device& device) {
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
  check(status, "making a queue");
  return queue;
}

}  // namespace

Device::Device(const cl::Device& device, int number, int cores)
    : programs(device, number, cores),
      local_bytes(Index(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()) - local_margin),
      usual_group(programs.usual_group()),
      compute_units(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
      has_double_precision(device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0),
      commands_(open_queue(programs.context(), device)),
      staging_(programs.context(), commands_),
      memory(device, programs.context(), commands_),
      queue(programs.context(), commands_) {}

Device::~Device() {
  commands_.finish();
  clblast::ClearCache();  // its programs would keep the context alive
}

DeviceArray Device::allocate(Index bytes) {
  if (DeviceArray array = memory.from_arena(bytes)) return array;
  finish();  // which frees the arrays that only recorded launches hold
  if (DeviceArray array = memory.from_arena(bytes)) return array;
  return memory.with_own_buffer(bytes);
}

DeviceArray Device::upload(std::span<const std::byte> bytes, Lifetime lifetime) {
  DeviceArray array =
      lifetime == Lifetime::device ? memory.with_own_buffer(std::ssize(bytes)) : allocate(std::ssize(bytes));
  write(array, bytes);
  return array;
}

DeviceArray Device::upload(std::span<const Complex> values, Precision precision, Lifetime lifetime) {
  if (precision == Precision::fp64) return upload(std::as_bytes(values), lifetime);
  const std::vector<std::complex<float>> rounded(values.begin(), values.end());
  return upload(std::as_bytes(std::span(rounded)), lifetime);
}

void Device::write(const DeviceArray& array, std::span<const std::byte> bytes, Index offset) {
  if (bytes.empty()) return;
  std::shared_ptr<std::byte> copy = staging_.lend(std::ssize(bytes));
  if (copy) {
    std::ranges::copy(bytes, copy.get());
  } else if (std::ssize(bytes) <= small_copy_bytes) {
    const auto owner = std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end());
    copy = {owner, owner->data()};
  }
  call({array}, [=](Commands& commands) {
    check(commands.enqueueWriteBuffer(array->buffer, CL_FALSE, array->offset + offset, bytes.size(),
                                      copy ? copy.get() : bytes.data()),
          "copying to the device");
    return nullptr;
  });
  if (!copy) finish();
}

void Device::read(const DeviceArray& array, std::span<std::byte> bytes) {
  if (bytes.empty()) return;
  const std::shared_ptr<std::byte> staged = staging_.lend(std::ssize(bytes));
  call({array}, [=, target = staged ? staged.get() : bytes.data()](Commands& commands) {
    check(commands.enqueueReadBuffer(array->buffer, CL_FALSE, array->offset, bytes.size(), target),
          "copying from the device");
    return nullptr;
  });
  finish();
  if (staged) std::copy_n(staged.get(), bytes.size(), bytes.data());
}

}  // namespace aureole
