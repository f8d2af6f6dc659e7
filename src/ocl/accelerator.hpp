// What the rest of the program knows of OpenCL. The part behind it is loaded only when it is used.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "matvec/backend.hpp"

namespace aureole {

struct DeviceInfo {
  std::string name;
  bool is_gpu = true, has_double_precision = true;
  double memory_bytes = 0, largest_buffer_bytes = 0;
  bool is_integrated = false;  ///< Its memory is the host's.
  std::string driver = {};
  std::string address = {};  ///< The same in all processes of a node, however their lists of devices differ.
};

struct DeviceSpeed {
  double bytes_per_second;            ///< Read and written, in its memory.
  double single_flops, double_flops;  ///< The second is zero without double precision.
  double launch_seconds;              ///< For the host.
};

/// How a back end uses its device.
struct DeviceUse {
  FftKind fft = FftKind::fused;
  /// Vectors and products in double precision are then the CPU's, with these instructions.
  bool doubles_on_host = false;
  InstructionSet host_instructions = best_instruction_set();
  /// For tests: the kernels for each length are compiled before their first use.
  bool special_kernels = false;
};

/// Any thread may call these. All but devices() open their device, if that is still to do.
class Accelerators {
 public:
  virtual ~Accelerators() = default;
  /// GPUs first. Empty where there is no driver.
  virtual const std::vector<DeviceInfo>& devices() const = 0;

  /// Starts the driver's work for the device, and compiles the general kernels that the cache lacks.
  virtual void open(int device) = 0;
  /// Takes about 20 ms.
  virtual DeviceSpeed measure(int device) = 0;
  /// Compiles all general kernels, and the special ones for these boxes, into the cache.
  virtual void fill_cache(int device, std::span<const Int3> boxes) = 0;

  /// Before a run. Its arrays can share launches as far as they fit in `arena_bytes`, and it leaves `spare_bytes` free.
  virtual void reserve(int device, double arena_bytes, double spare_bytes) = 0;
  virtual std::unique_ptr<Backend> make_backend(int device, const Context& context, const Voxels& voxels,
                                                const DeviceUse& use) = 0;
  /// The most that arrays took at one time since the last call.
  virtual double take_peak_bytes(int device) = 0;
};

}  // namespace aureole
