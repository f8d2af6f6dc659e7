#pragma once

#include <map>

#include "linalg/pass.hpp"
#include "ocl/device.hpp"

namespace aureole {

struct DeviceStorage final : Storage {
  explicit DeviceStorage(cl::Buffer buffer) : buffer(std::move(buffer)) {}
  cl::Buffer buffer;
};

inline const cl::Buffer& buffer_of(const Vector& x) { return static_cast<const DeviceStorage&>(*x.storage).buffer; }
inline cl::Buffer buffer_or_null(const Vector* x) { return x != nullptr ? buffer_of(*x) : cl::Buffer(); }

/// Runs a Pass as one kernel, written for its structure: each vector is read and written at most once.
class FusedPasses {
 public:
  /// For vectors of this many complex numbers.
  FusedPasses(Device& device, Index size);
  std::vector<Complex> run(const Pass& pass);

 private:
  Device& device_;
  Index size_, groups_;
  std::string preamble_;
  std::map<std::string, cl::Kernel> kernels_;
  cl::Kernel sum_groups_;
  cl::Buffer partial_, sums_;
  Index dot_capacity_ = 0;
};

}  // namespace aureole
