#pragma once

#include "linalg/vector.hpp"
#include "ocl/device.hpp"

namespace aureole {

struct DeviceStorage final : Storage {
  explicit DeviceStorage(DeviceArray array) : array(std::move(array)) {}
  DeviceArray array;
};

inline const DeviceArray& array_of(const Vector& x) { return static_cast<const DeviceStorage&>(*x.storage).array; }
inline DeviceArray array_or_null(const Vector* x) { return x != nullptr ? array_of(*x) : nullptr; }

/// The record for a kernel that takes a list of arrays. Each is named by its buffer's place among the
/// kernel's arguments and an offset, so fields whose arrays are all in the arena have the same arguments.
class Operands {
 public:
  static constexpr std::size_t max_buffers = 32;
  /// As in operands.cl.
  static constexpr int conjugated = 1, narrow = 2, stored = 4;

  /// A null array gets -1 as its buffer.
  void add(const DeviceArray& array, int flags = 0);
  void add(const Scalar& number);
  void add_word(cl_long word) { record_.push_back(word); }

  /// With the buffers as its first arguments.
  Launch launch(cl_kernel kernel, Index groups, Index group_size, std::span<std::byte> results = {}) &&;

 private:
  std::vector<cl_mem> buffers_;
  std::vector<DeviceArray> arrays_;
  std::vector<cl_long> record_;
};

/// What each group of a launch adds to some complex sums, in the kernel's precision.
class PartialSums {
 public:
  PartialSums(Index groups, Index count, Precision precision)
      : count_(count), precision_(precision), bytes_(groups * count * complex_bytes(precision)) {}

  std::span<std::byte> bytes() { return bytes_; }
  /// In double precision and in a fixed order.
  std::vector<Complex> totals() const;

 private:
  Index count_;
  Precision precision_;
  std::vector<std::byte> bytes_;
};

}  // namespace aureole
