// Rough times of a run, to choose its hardware by. They are fitted to an H100 and its Xeon host.
#pragma once

#include "model/plan.hpp"

namespace aureole {

/// How many problems the run has: orientations, spherical waves or the points of a sweep.
double solve_count(const Config& config);

/// In seconds, on this many threads in all.
double cpu_seconds(const Config& config, const Plan& plan, int threads);

struct GpuState {
  bool started;   ///< In this process.
  bool compiled;  ///< Kernels for this box are in the cache.
};
double gpu_seconds(const Config& config, const Plan& plan, GpuState state);

}  // namespace aureole
