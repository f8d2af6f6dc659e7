// Which OpenCL devices a run takes, and how it fits into them.
#pragma once

#include "ocl/accelerator.hpp"
#include "tuning/device_estimate.hpp"

namespace aureole {

/// The devices that this process would take: the one that was named, or its share of the node's best. Those are GPUs
/// before other devices, with double precision before those without, and with memory of their own before integrated
/// ones. The largest comes first. Throws if there is none.
std::vector<int> candidate_devices(std::optional<int> named, const std::vector<DeviceInfo>& devices,
                                   const NodeShare& node);

/// How many ranks of the job have this rank's device as their first, whatever number it has for them. Collective; a
/// rank without a device gives null.
int count_sharers(const DeviceInfo* own, Communicator& job);

/// The least that a run must save to fit this rank's share of the device. Throws OutOfMemory if nothing is enough.
DeviceSavings fit_into(const DeviceInfo& device, int sharers, const Config& config, const Plan& plan, int ranks,
                       bool doubles_on_host);

/// How the solves of a run share a device.
struct DeviceLoad {
  int lanes = 1;  ///< Threads that each take solves of their own.
  double arena_bytes = 0, spare_bytes = 0;
};

DeviceLoad plan_load(const DeviceInfo& device, int sharers, const Config& config, const Plan& plan,
                     const DeviceEstimate& estimate, int threads);

}  // namespace aureole
