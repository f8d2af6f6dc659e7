#pragma once

#include "model/plan.hpp"

namespace aureole {

/// What a run does to save a device's memory.
struct DeviceSavings {
  bool rebuilds_tables = false;  ///< Those of the iterations and those of the check are never held together.
  bool doubles_on_host = false;
  /// A resonance may yet need a check in double precision, so no run counts on this to fit.
  bool checks_in_single = false;
};

/// Peak bytes on this rank's device.
struct DeviceEstimate {
  double particle = 0;    ///< Maps and tables, which the solves of one problem share.
  double each_solve = 0;  ///< Vectors and work arrays.
  double largest_array = 0;
  double each_column = 0;  ///< What a block solve takes besides, for each of its fields.

  double total() const { return particle + each_solve; }
};

DeviceEstimate estimate_device_memory(const Config& config, const Plan& plan, int ranks, const DeviceSavings& savings);

}  // namespace aureole
