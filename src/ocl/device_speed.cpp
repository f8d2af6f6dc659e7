#include "ocl/device_speed.hpp"

#include <algorithm>
#include <limits>

namespace aureole {
namespace {

double least_seconds(Device& device, const std::function<void()>& record) {
  constexpr int tries = 3;
  double least = std::numeric_limits<double>::infinity();
  for (int i = 0; i < tries; ++i) {
    const auto start = PhaseTimer::Clock::now();
    record();
    device.finish();
    least = std::min(least, PhaseTimer::seconds_since(start));
  }
  return least;
}

/// How many steps of some work the device takes in a second. It takes more until the wait for it counts for little.
double steps_per_second(Device& device, const std::function<void(int steps)>& record) {
  constexpr double long_enough = 4e-4;
  for (int steps = 1;; steps *= 4) {
    const double seconds = least_seconds(device, [&] { record(steps); });
    if (seconds > long_enough) return steps / seconds;
  }
}

}  // namespace

DeviceSpeed measure_speed(Device& device) {
  constexpr Index copied_bytes = 128 << 20;  // more than a GPU's cache holds
  const DeviceArray from = device.allocate(copied_bytes), to = device.allocate(copied_bytes);
  const double copies = steps_per_second(device, [&](int steps) {
    device.call({from, to}, [&, steps](Commands& commands) {
      for (int i = 0; i < steps; ++i)
        check(commands.enqueueCopyBuffer(from->buffer, to->buffer, from->offset, to->offset, copied_bytes), "copying");
      return nullptr;
    });
  });
  const auto flops = [&](Precision precision) {
    constexpr int groups_per_unit = 16, loops_per_step = 256, flops_per_loop = 16;
    const Index items = groups_per_unit * device.compute_units * device.usual_group;
    cl_kernel kernel = device.vector_kernel(precision, "spin");
    return double(items) * loops_per_step * flops_per_loop *
           steps_per_second(device, [&](int steps) { device.run(kernel, items, loops_per_step * steps, to); });
  };
  cl_kernel idle = device.vector_kernel(Precision::fp32, "spin");
  const double launches = steps_per_second(device, [&](int steps) {
    for (int i = 0; i < steps; ++i) device.run(idle, 1, 0, to);
  });
  return {2 * copies * copied_bytes, flops(Precision::fp32), device.has_double_precision ? flops(Precision::fp64) : 0,
          1 / launches};
}

}  // namespace aureole
