// What the rest of the program knows of OpenCL. The part behind it is loaded only when it is used.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "matvec/backend.hpp"

namespace aureole {

struct DeviceInfo {
  std::string name;
  bool is_gpu, has_double_precision;
  double memory_bytes;
};

class Accelerators {
 public:
  virtual ~Accelerators() = default;
  /// GPUs first. Empty where there is no driver.
  virtual const std::vector<DeviceInfo>& devices() const = 0;
  virtual std::unique_ptr<Backend> make_backend(int device, const Context& context, const Voxels& voxels,
                                                FftKind fft) = 0;
};

}  // namespace aureole
