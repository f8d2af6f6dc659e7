// Rough times of a run, to choose its hardware by.
#pragma once

#include "model/plan.hpp"
#include "ocl/accelerator.hpp"

namespace aureole {

/// How many problems the run has: orientations, spherical waves or the points of a sweep.
double solve_count(const Config& config);

/// In seconds, on this many threads in all.
double cpu_seconds(const Config& config, const Plan& plan, int threads);

/// An NVIDIA H100's. It stands for any GPU until one has been measured.
inline constexpr DeviceSpeed usual_gpu_speed{2.6e12, 5e13, 2.5e13, 6e-6};

struct GpuState {
  DeviceSpeed speed;
  bool started;   ///< In this process.
  bool compiled;  ///< The general kernels are in the cache.
  int devices = 1;
};
/// With this many threads on the host.
double gpu_seconds(const Config& config, const Plan& plan, const GpuState& state, int threads);

}  // namespace aureole
