// The measured speeds of GPUs, kept in the cache folder. They let a run choose its hardware without starting a driver.
#pragma once

#include <optional>

#include "ocl/accelerator.hpp"

namespace aureole {

/// Of the fastest GPU that this version has measured, and so has compiled kernels for.
std::optional<DeviceSpeed> best_known_speed();

std::optional<DeviceSpeed> known_speed(const DeviceInfo& device);

/// A GPU's is kept.
DeviceSpeed measure_and_keep(Accelerators& accelerators, int device);

}  // namespace aureole
