#pragma once

#include "ocl/accelerator.hpp"
#include "ocl/device.hpp"

namespace aureole {

/// Each figure is the best of a few tries, as other jobs may be using the device.
DeviceSpeed measure_speed(Device& device);

}  // namespace aureole
