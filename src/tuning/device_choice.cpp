#include "tuning/device_choice.hpp"

#include <unistd.h>

#include "core/memory.hpp"
#include "tuning/time_estimate.hpp"

namespace aureole {
namespace {

/// The driver and a display take the rest.
constexpr double usable_share = 0.95;

/// So many cells at once fill the largest GPUs; more lanes would only take memory.
constexpr double cells_to_fill = 8e6;

/// The vectors that a sweep mostly keeps of earlier solutions, for each lane.
constexpr double usual_history = 64;

/// Gaps between arrays, and arrays that recorded launches still hold.
constexpr double arena_slack = 1.3;

/// Its tables do not shrink with the particle.
constexpr double for_far_field = 16 * megabyte;

double own_share(const DeviceInfo& device, int sharers) { return usable_share * device.memory_bytes / sharers; }

}  // namespace

std::vector<int> candidate_devices(std::optional<int> named, const std::vector<DeviceInfo>& devices,
                                   const NodeShare& node) {
  if (devices.empty()) throw Error("no OpenCL device was found; is a driver installed?");
  if (named && *named >= std::ssize(devices))
    throw Error("-gpu: there is no device {}; -gpu list shows the {} found", *named, devices.size());
  if (named) return {*named};
  const auto merit = [](const DeviceInfo& each) {
    return std::tuple(each.is_gpu, !each.is_integrated, each.has_double_precision);
  };
  std::vector<int> best;
  for (int i = 0; i < std::ssize(devices); ++i) {
    if (merit(devices[i]) == merit(std::ranges::max(devices, {}, merit))) best.push_back(i);
  }
  std::ranges::stable_sort(best, std::greater{}, [&](int i) { return devices[i].memory_bytes; });
  std::vector<int> own;
  for (std::size_t i = node.rank % best.size(); i < best.size(); i += node.size) own.push_back(best[i]);
  return own;
}

int count_sharers(const DeviceInfo* own, Communicator& job) {
  if (job.size() == 1) return 1;
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  constexpr int dropped_bits = 12;  // a double holds the rest exactly
  std::vector<double> marks(job.size());
  const double mark =
      own == nullptr ? -1 : double(std::hash<std::string>()(host.data() + own->address) >> dropped_bits);
  marks[job.rank()] = mark;
  job.sum(marks);
  return int(std::ranges::count(marks, mark));
}

DeviceSavings fit_into(const DeviceInfo& device, int sharers, const Config& config, const Plan& plan, int ranks,
                       bool doubles_on_host) {
  DeviceEstimate estimate;
  for (const bool rebuilds : {false, true}) {
    const DeviceSavings savings{rebuilds || (config.solver.save_memory && !config.has_many_solves()), doubles_on_host};
    estimate = estimate_device_memory(config, plan, ranks, savings);
    if (estimate.total() > own_share(device, sharers)) continue;
    if (estimate.largest_array <= device.largest_buffer_bytes) return savings;
    throw OutOfMemory(
        "the problem needs an array of {:.0f} MB of memory on the OpenCL device {}, which allows {:.0f} MB",
        estimate.largest_array / megabyte, device.name, device.largest_buffer_bytes / megabyte);
  }
  throw OutOfMemory("the problem needs {:.0f} MB of memory on the OpenCL device {}, which has {:.0f} MB to give{}",
                    estimate.total() / megabyte, device.name, own_share(device, sharers) / megabyte,
                    sharers > 1 ? fmt::format(" to each of its {} ranks", sharers) : "");
}

DeviceLoad plan_load(const DeviceInfo& device, int sharers, const Config& config, const Plan& plan,
                     const DeviceEstimate& estimate, int threads) {
  const double share = own_share(device, sharers), most_in_arena = std::min(share / 2, device.largest_buffer_bytes);
  // Each lane of a sweep has a problem of its own.
  const bool sweeps = config.sweep_points > 0 && !config.has_many_solves();
  const double vector = 3 * sizeof(Complex) * double(plan.particle.voxels.count);
  const double shared = sweeps ? 0 : estimate.particle,
               least_for_lane = estimate.each_solve + (sweeps ? estimate.particle : 0);
  const double for_lane = least_for_lane + (sweeps ? usual_history * vector : 0) +
                          double(plan.solver.block_width - 1) * estimate.each_column;
  const double wanted = std::min(solve_count(config), std::ceil(cells_to_fill / cell_count(plan.particle.grid.box)));
  const double fitting = (most_in_arena / arena_slack - shared) / for_lane;

  DeviceLoad load;
  load.lanes = config.solver.save_memory ? 1 : int(std::clamp(std::min(wanted, fitting), 1.0, double(threads)));
  if (fitting >= 1 && !config.solver.save_memory)
    load.arena_bytes = arena_slack * (shared + load.lanes * for_lane) + for_far_field;
  load.spare_bytes = std::max(0.0, share - shared - load.lanes * least_for_lane);
  return load;
}

}  // namespace aureole
