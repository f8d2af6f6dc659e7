// One step of a device's work, kept as data until its thread needs a result.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/phase_timer.hpp"
#include "ocl/device_memory.hpp"

namespace aureole {

/// As in common.cl, in complex numbers.
struct View {
  cl_long offset = 0, outer = 0, step = 0, lane = 1, branch = 0;
};

inline cl_int4 int4_of(const Int3& v) { return {{cl_int(v.x), cl_int(v.y), cl_int(v.z), 0}}; }

/// A real or complex kernel argument in either precision.
struct Scalar {
  Scalar(double value, Precision precision) : value(value), parts(1), precision(precision) {}
  Scalar(Complex value, Precision precision) : value(value), parts(2), precision(precision) {}

  /// As a kernel reads it, padded with zeros.
  std::array<cl_long, 2> words() const;

  Complex value;
  int parts;
  Precision precision;
};

/// An argument in local memory.
struct LocalBytes {
  Index count;
};

/// An array from so many bytes on, for a kernel that serves many fields.
struct ArrayFrom {
  const DeviceArray& array;
  Index bytes;
};

/// The device's queue, in the hands of the one thread that runs a round.
class Commands : public cl::CommandQueue {
 public:
  explicit Commands(const cl::CommandQueue& queue) : cl::CommandQueue(queue) {}

  /// The array as a buffer of its own until the round ends, for kernels and libraries that take no offset. NVIDIA's
  /// driver crashes if threads make or free such parts of one buffer at the same time.
  cl_mem alone(const Allocation& array);
  void end_round() { parts_.clear(); }

  std::map<cl_kernel, std::string> last_arguments;  ///< Of each kernel, which keeps them until they are set again.

 private:
  std::vector<cl::Buffer> parts_;
};

/// A kernel with its arguments, or any other call to the device's queue.
///
/// A kernel that ends in FIELD_PARAMETERS (common.cl) takes what differs between fields from a record for each. Its
/// launches that are otherwise alike can be joined into one.
struct Launch {
  struct Field {
    std::vector<cl_long> record;
    std::span<std::byte> results = {};  ///< Gets what the kernel writes to RESULTS.
  };
  /// Gives the event of its work, or null.
  using Call = std::function<cl_event(Commands&)>;

  void add(const Scalar& scalar);
  void add(LocalBytes local);
  void add(cl_mem buffer) { add_bytes(buffer != nullptr ? Kind::buffer : Kind::value, &buffer, sizeof(cl_mem)); }
  /// For a field, the offset in the buffer goes into its record.
  void add(const DeviceArray& array);
  void add(const ArrayFrom& part);
  template <class Value>
    requires std::is_trivially_copyable_v<Value>
  void add(const Value& value) {
    add_bytes(Kind::value, &value, sizeof value);
  }
  void add_all(const auto&... values) { (add(values), ...); }

  bool can_join(const Launch& other) const {
    return !fields.empty() && kernel == other.kernel && groups == other.groups && group_size == other.group_size &&
           arguments == other.arguments;
  }
  /// Gives the kernel its arguments, and returns their number.
  cl_uint set_arguments(Commands& commands) const;

  cl_kernel kernel = nullptr;
  Index groups = 0, group_size = 0;
  std::vector<Field> fields = {};
  Call call = {};
  std::vector<DeviceArray> arrays = {};  ///< Kept from reuse until it is in the queue.
  std::optional<Phase> phase = {};       ///< If its time is wanted.
  std::string arguments = {};            ///< Each is its kind and its size, in a byte each, and its value.

 private:
  enum class Kind : char { value, local_size, buffer, array };
  void add_bytes(Kind kind, const void* value, std::size_t size);
};

}  // namespace aureole
