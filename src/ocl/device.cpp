#include "ocl/device.hpp"

#include <clblast.h>

#include <bit>

#include "core/error.hpp"
#include "ocl/program_cache.hpp"
#include "ocl/sources.hpp"

namespace aureole {
namespace {

double seconds_of(const cl::Event& event) {
  const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>(),
                 end = event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
  return end > start ? 1e-9 * double(end - start) : 0;
}

}  // namespace

void check(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  const bool memory =
      status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY;
  throw Error("OpenCL failed with status {} while {}{}", status, action,
              memory ? ": the device may be out of memory" : "");
}

Device::Device(const cl::Device& device)
    : local_bytes(Index(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>())),
      largest_buffer(Index(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>())),
      largest_group(Index(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>())),
      usual_group(std::min<Index>(256, Index(std::bit_floor(std::size_t(largest_group))))),
      compute_units(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
      device_(device) {
  cl_int status = CL_SUCCESS;
  context = cl::Context(device, nullptr, nullptr, nullptr, &status);
  check(status, "opening the device");
  queue = cl::CommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
  check(status, "making a queue");
}

Device::~Device() {
  queue.finish();
  clblast::ClearCache();  // its programs would keep the context alive
}

cl::Buffer Device::allocate(Index bytes) {
  if (bytes > largest_buffer)
    throw Error("an array of {} MB exceeds the OpenCL device's limit of {} MB", bytes >> 20, largest_buffer >> 20);
  cl_int status = CL_SUCCESS;
  cl::Buffer buffer(context, CL_MEM_READ_WRITE, std::max<Index>(bytes, 16), nullptr, &status);
  check(status, "allocating memory");
  return buffer;
}

cl::Buffer Device::upload(std::span<const std::byte> bytes) {
  cl::Buffer buffer = allocate(std::ssize(bytes));
  write(buffer, bytes);
  return buffer;
}

cl::Buffer Device::upload(std::span<const Complex> values, Precision precision) {
  if (precision == Precision::fp64) return upload(std::as_bytes(values));
  const std::vector<std::complex<float>> rounded(values.begin(), values.end());
  return upload(std::as_bytes(std::span(rounded)));
}

void Device::write(const cl::Buffer& buffer, std::span<const std::byte> bytes, Index offset) {
  if (bytes.empty()) return;
  check(queue.enqueueWriteBuffer(buffer, CL_TRUE, offset, bytes.size(), bytes.data()), "copying to the device");
  finish();
}

void Device::read(const cl::Buffer& buffer, std::span<std::byte> bytes) {
  if (bytes.empty()) return;
  check(queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data()), "copying from the device");
  settle();
}

void Device::finish() {
  check(queue.finish(), "waiting for the device");
  settle();
}

void Device::settle() {
  for (const auto& [phase, event, timing] : pending_) {
    const double seconds = event() != nullptr ? seconds_of(event) : timing->seconds;
    if (timing != nullptr) timing->seconds = seconds;
    timer_->reassign(phase, seconds);
  }
  pending_.clear();
}

cl::Kernel Device::kernel(std::string_view source, Precision precision, const char* name) {
  const std::string text =
      fmt::format("#define SINGLE {}\n{}{}", int(precision == Precision::fp32), sources::common, source);
  auto found = programs_.find(text);
  if (found == programs_.end()) {
    const auto started = PhaseTimer::Clock::now();
    found = programs_.emplace(text, build_program(context, device_, text)).first;
    timer_->reassign(Phase::start_up, PhaseTimer::seconds_since(started));
  }
  cl_int status = CL_SUCCESS;
  cl::Kernel& kernel = kernels_[{found->second(), name}];
  if (kernel() == nullptr) kernel = cl::Kernel(found->second, name, &status);
  check(status, "making a kernel");
  return kernel;
}

void Device::set_argument(cl::Kernel& kernel, cl_uint index, const Scalar& scalar) {
  const std::complex<float> rounded(scalar.value);
  const void* data = scalar.precision == Precision::fp32 ? static_cast<const void*>(&rounded) : &scalar.value;
  check(kernel.setArg(index, complex_bytes(scalar.precision) / 2 * scalar.parts, data), "setting a kernel's argument");
}

void Device::launch(const cl::Kernel& kernel, Index groups, Index group_size) {
  if (groups == 0) return;
  // An event triples the cost of a launch, so a short kernel is timed only now and then.
  constexpr double short_kernel = 4e-5;
  constexpr Index period = 31;
  Timing& timing = timings_[{kernel(), groups, timer_->current()}];
  const bool timed = timing.launches++ % period == 0 || timing.seconds > short_kernel;
  cl::Event event;
  const cl_int status = queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(groups * group_size),
                                                   cl::NDRange(group_size), nullptr, timed ? &event : nullptr);
  if (status != CL_SUCCESS) check(status, "starting the kernel " + kernel.getInfo<CL_KERNEL_FUNCTION_NAME>());
  pending_.push_back({timer_->current(), std::move(event), &timing});
}

}  // namespace aureole
