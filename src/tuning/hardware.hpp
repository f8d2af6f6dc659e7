// The only place that chooses a back end.
#pragma once

#include "ocl/accelerator.hpp"
#include "tuning/memory_estimate.hpp"

namespace aureole {

int choose_threads(const Config& config, const Grid& grid, const Communicator& ranks);

/// The ranks that share each solve with this one: all of them, unless groups can take orientations of their own.
std::unique_ptr<Communicator> choose_group(const Config& config, const Grid& grid, Communicator& job);

std::unique_ptr<Accelerators> load_accelerators();

struct Hardware {
  std::shared_ptr<Accelerators> accelerators;  ///< Null for the CPU.
  int device = 0;
  std::string description;
  std::vector<std::string> notices;

  std::unique_ptr<Backend> make_backend(const HardwareConfig& config, const Context& context,
                                        const Voxels& voxels) const;
};

/// `loaded` is filled when OpenCL is first looked for, and spares later calls its start-up.
Hardware choose_hardware(const Config& config, const Plan& plan, const MemoryEstimate& memory, const Context& context,
                         std::shared_ptr<Accelerators>& loaded);

}  // namespace aureole
