// The only place that chooses a back end.
#pragma once

#include <future>

#include "ocl/accelerator.hpp"
#include "tuning/memory_estimate.hpp"

namespace aureole {

int choose_threads(const Config& config, const Grid& grid, const Communicator& ranks);

/// The ranks that share each solve with this one: all of them, unless groups can take orientations of their own.
std::unique_ptr<Communicator> choose_group(const Config& config, const Grid& grid, Communicator& job);

std::unique_ptr<Accelerators> load_accelerators(const NodeShare& node = {});

/// Opens the device and compiles for it on another thread, where a run is all but sure to take it. The result waits for
/// that thread when it goes. See choose_hardware for `loaded`.
std::future<void> start_device_early(const Config& config, const Grid& grid, const Context& context,
                                     std::shared_ptr<Accelerators>& loaded);

/// Compiles for each kind of device that runs would take, and for these boxes, and measures it. Returns a report.
std::string prepare_devices(std::span<const Int3> boxes);

struct Hardware {
  std::shared_ptr<Accelerators> accelerators = {};  ///< Null for the CPU.
  std::vector<int> devices = {};                    ///< Several only for a run with many solves.
  bool doubles_on_host = false;                     ///< See DeviceUse.
  int lanes = 1;                                    ///< Threads that the devices serve side by side.
  double spare_device_bytes = 0;                    ///< Of each device, beyond the estimate for its lanes.
  std::string description = {};
  std::vector<std::string> notices = {};

  /// What of a run's estimate stays in main memory.
  double host_bytes(const MemoryEstimate& memory) const {
    return accelerators && !doubles_on_host ? memory.host : memory.total();
  }
  std::unique_ptr<Backend> make_backend(const HardwareConfig& config, const Context& context,
                                        const Voxels& voxels) const;
};

/// On a device it also suits the plan's solver and lanes to that. `loaded` is filled when OpenCL is first looked for,
/// and spares later calls its start-up. Collective over the job.
Hardware choose_hardware(const Config& config, Plan& plan, const Context& context,
                         std::shared_ptr<Accelerators>& loaded);

}  // namespace aureole
