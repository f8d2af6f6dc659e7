#pragma once

#include "ocl/launch_queue.hpp"
#include "ocl/programs.hpp"
#include "ocl/staging.hpp"

namespace aureole {

/// One open device, for any number of threads. Its work waits in the LaunchQueue until a result is needed.
class Device {
 public:
  /// See Programs.
  Device(const cl::Device& device, int number, int cores);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  DeviceArray allocate(Index bytes);
  /// An array that lasts as long as the device stays out of the arena, which it would keep from being freed.
  enum class Lifetime { problem, device };
  DeviceArray upload(std::span<const std::byte> bytes, Lifetime lifetime = Lifetime::problem);
  /// Rounded to this precision.
  DeviceArray upload(std::span<const Complex> values, Precision precision, Lifetime lifetime = Lifetime::problem);
  /// The host's bytes are free again when these return.
  void write(const DeviceArray& array, std::span<const std::byte> bytes, Index offset = 0);
  void read(const DeviceArray& array, std::span<std::byte> bytes);
  void finish() { queue.finish(); }

  /// From common.cl followed by `source`.
  cl_kernel kernel(std::string_view source, Precision precision, std::string_view name) {
    return programs.get(programs.whole_source(source, precision)).kernel(name);
  }
  /// From vectors.cl.
  cl_kernel vector_kernel(Precision precision, std::string_view name) {
    return programs.get(General::vectors, precision).kernel(name);
  }

  /// For a kernel whose first argument is its number of work-items.
  template <class... Arguments>
  void run(cl_kernel kernel, Index items, const Arguments&... arguments) {
    Launch launch{kernel, ceil_div(items, usual_group), usual_group};
    launch.add_all(cl_long{items}, arguments...);
    queue.record(std::move(launch));
  }
  /// Any other work for the queue, on these arrays.
  void call(std::vector<DeviceArray> arrays, Launch::Call call) {
    queue.record({.call = std::move(call), .arrays = std::move(arrays)});
  }

  Programs programs;
  const Index local_bytes;  ///< What a kernel's tiles may take.
  const Index usual_group, compute_units;
  const bool has_double_precision;

 private:
  cl::CommandQueue commands_;
  Staging staging_;

 public:
  DeviceMemory memory;
  LaunchQueue queue;
};

/// The launch of a kernel that serves many fields, for one of them. Its record begins with the factor.
inline Launch field_launch(cl_kernel kernel, Index groups, Index group_size, const Scalar& factor) {
  const auto words = factor.words();
  Launch launch{kernel, groups, group_size};
  launch.fields.emplace_back().record.assign(words.begin(), words.end());
  return launch;
}

}  // namespace aureole
