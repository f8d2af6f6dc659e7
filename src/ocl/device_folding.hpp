#pragma once

#include "linalg/folding.hpp"
#include "ocl/workspace.hpp"

namespace aureole {

/// See HostFolding.
std::unique_ptr<Folding> make_device_folding(DeviceWorkspace& workspace, std::span<const int> axes);

}  // namespace aureole
