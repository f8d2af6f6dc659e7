#include "tuning/hardware.hpp"

#include <filesystem>
#include <set>
#include <utility>

#include "core/memory.hpp"
#include "core/module.hpp"
#include "linalg/block_algebra.hpp"
#include "matvec/spread_backend.hpp"
#include "tuning/device_choice.hpp"
#include "tuning/known_speeds.hpp"
#include "tuning/memory_estimate.hpp"
#include "tuning/solver_policy.hpp"
#include "tuning/time_estimate.hpp"

namespace aureole {
namespace {

/// In a close race the CPU leaves the card to others.
constexpr double doubt_of_gpu = 1.15;

/// Cards for games take 32 or 64 times as long in double precision as in single, and those for servers twice.
constexpr double slow_double_ratio = 8;

/// Cells in all solves, for each thread, beyond which no CPU finishes before a GPU has started.
constexpr double cells_sure_for_gpu = 3e5;

bool demands_device(const HardwareConfig& asked) { return asked.backend == BackendKind::opencl || asked.device; }

/// Linux reaches a GPU through one of these files. Without any, asking OpenCL would only load its CPU drivers, which
/// can take 0.1 s and 60 MB.
bool may_have_gpu() {
  constexpr std::array files{"/dev/nvidiactl", "/dev/kfd", "/dev/dri", "/dev/dxg"};
  return std::ranges::any_of(files, [](const char* file) { return std::filesystem::exists(file); });
}

/// An integrated GPU shares the CPU's memory, which bounds the speed of both.
bool is_worth_taking_unasked(const DeviceInfo& device) { return device.is_gpu && !device.is_integrated; }

bool gpu_pays(const Config& config, const Plan& plan, const Context& context, const GpuState& state) {
  const int threads = context.threads.count();
  return !plan.direct_product && doubt_of_gpu * gpu_seconds(config, plan, state, threads) <
                                     cpu_seconds(config, plan, threads * context.job.size());
}

/// Before any driver is started.
bool gpu_may_pay(const Config& config, const Plan& plan, const Context& context, bool started) {
  if (config.hardware.backend != BackendKind::automatic || (!started && !may_have_gpu())) return false;
  const std::optional<DeviceSpeed> known = best_known_speed();
  return gpu_pays(config, plan, context, {known.value_or(usual_gpu_speed), started, known.has_value()});
}

/// The devices that this rank would take, and how.
struct DeviceOffer {
  std::vector<int> devices;
  DeviceSpeed speed = usual_gpu_speed;  // of the first
};

/// No device unless it is demanded, or is a GPU that would finish sooner.
DeviceOffer find_devices(const Config& config, const Plan& plan, const Context& context,
                         std::shared_ptr<Accelerators>& loaded) {
  const bool demanded = demands_device(config.hardware);
  if (!demanded && !gpu_may_pay(config, plan, context, loaded != nullptr)) return {};
  if (!loaded && !demanded && !has_module("opencl")) return {};
  if (!loaded) loaded = load_accelerators(context.job.node());
  if (!demanded && std::ranges::none_of(loaded->devices(), is_worth_taking_unasked)) return {};

  DeviceOffer offer{candidate_devices(config.hardware.device, loaded->devices(), context.job.node())};
  if (const DeviceInfo& first = loaded->devices()[offer.devices.front()]; first.is_gpu) {
    const std::optional<DeviceSpeed> known = known_speed(first);
    offer.speed = known ? *known : measure_and_keep(*loaded, offer.devices.front());
  }
  const double most = context.ranks.size() > 1 ? 1 : std::min(solve_count(config), double(context.threads.count()));
  offer.devices.resize(std::min(offer.devices.size(), std::size_t(most)));
  if (demanded) return offer;
  const auto seconds_on = [&](std::size_t count) {
    return gpu_seconds(config, plan, {offer.speed, true, true, int(count)}, context.threads.count());
  };
  while (offer.devices.size() > 1 &&
         seconds_on(offer.devices.size() - 1) < doubt_of_gpu * seconds_on(offer.devices.size()))
    offer.devices.pop_back();
  return gpu_pays(config, plan, context, {offer.speed, true, true, int(offer.devices.size())}) ? offer : DeviceOffer{};
}

/// A card with slow or no double precision iterates in single, unless the user said otherwise.
SolverPlan solver_on(const DeviceOffer& offer, Config config, const Plan& plan, Communicator& ranks) {
  const bool is_slow = slow_double_ratio * offer.speed.double_flops < offer.speed.single_flops;
  if (ranks.total(is_slow ? 1 : 0) == 0 || config.solver.precision != PrecisionUse::automatic) return plan.solver;
  config.solver.precision = PrecisionUse::mixed;
  return choose_solver(config, plan);
}

}  // namespace

int choose_threads(const Config& config, const Grid& grid, const Communicator& ranks) {
  if (config.hardware.threads) return *config.hardware.threads;
  // Work is counted in cells of an easy solve. The small cases of `bench/features.py` refit these.
  constexpr double cells_per_thread = 4096;  // with fewer, waking a thread costs more than it gives
  constexpr double cells_for_sommerfeld_table = 8192, cells_per_angle = 2, cells_per_near_point = 0.25;
  constexpr double weight_with_fields = 4;  // of a cell, where an angle grid or stored fields follow the solve
  constexpr double easy_contrast = 1.5, max_weight_by_contrast = 2.5;  // |eps - 1|; more makes for many iterations
  const WantedResults& wanted = config.wanted;
  const auto& substrate = config.light.substrate;
  const double besides = (substrate && substrate->index ? cells_for_sommerfeld_table : 0) +
                         cells_per_angle * double(wanted.theta_steps.value_or(0)) +
                         cells_per_near_point * double(wanted.near_field.points.size());
  double weight = 1;
  for (const Complex m : config.particle.indices)
    weight = std::clamp(std::abs(square(m) - 1.0) / easy_contrast, weight, max_weight_by_contrast);
  if (wanted.needs_grid() || wanted.stores_fields()) weight = weight_with_fields;
  const double work = (weight * cell_count(grid.box) + besides) * solve_count(config) / ranks.size();
  return int(std::clamp(work / cells_per_thread, 1.0, double(usable_cores(ranks.node()))));
}

std::unique_ptr<Communicator> choose_group(const Config& config, const Grid& grid, Communicator& job) {
  constexpr double bytes_per_cell = 600;        // a generous bound on any solve
  constexpr double least_solves_per_group = 4;  // with fewer, groups finish too unevenly
  const double mean_limit = job.total(memory_limit(job.node().size).bytes) / job.size();
  int size = (config.light.average || config.sweep_points > 0) && !config.prognosis ? 1 : job.size();
  while (size < job.size() &&
         (job.size() % size != 0 || bytes_per_cell * cell_count(grid.box) / size > mean_limit / 2 ||
          job.size() > size * solve_count(config) / least_solves_per_group))
    ++size;
  return job.group_of(size);
}

std::unique_ptr<Accelerators> load_accelerators(const NodeShare& node) {
  const auto make = reinterpret_cast<Accelerators* (*)(int)>(module_entry("opencl"));
  return std::unique_ptr<Accelerators>(make(usable_cores(node)));
}

std::future<void> start_device_early(const Config& config, const Grid& grid, const Context& context,
                                     std::shared_ptr<Accelerators>& loaded) {
  const HardwareConfig& asked = config.hardware;
  const double cells = cell_count(grid.box) * solve_count(config) / (context.threads.count() * context.job.size());
  const bool is_sure = demands_device(asked) || (asked.backend == BackendKind::automatic &&
                                                 cells > cells_sure_for_gpu && may_have_gpu() && best_known_speed());
  if (loaded || config.prognosis || !is_sure || !has_module("opencl")) return {};
  try {
    loaded = load_accelerators(context.job.node());
  } catch (const Error&) {
    return {};  // choose_hardware will meet the same error, and knows whether it matters
  }
  return std::async(std::launch::async, [accelerators = loaded, asked, node = context.job.node()] {
    const int device = candidate_devices(asked.device, accelerators->devices(), node).front();
    if (demands_device(asked) || is_worth_taking_unasked(accelerators->devices()[device])) accelerators->open(device);
  });
}

std::string prepare_devices(std::span<const Int3> boxes) {
  const auto accelerators = load_accelerators();
  std::string report;
  std::set<std::string> done;
  for (const int device : candidate_devices({}, accelerators->devices(), {})) {
    const std::string& name = accelerators->devices()[device].name;
    if (!done.insert(name).second) continue;
    accelerators->fill_cache(device, boxes);
    const DeviceSpeed speed = measure_and_keep(*accelerators, device);
    report += fmt::format(
        "{}: kernels compiled; {:.0f} GB/s, {:.0f} GFLOP/s in single and {:.0f} in double precision, "
        "{:.1f} us a launch\n",
        name, speed.bytes_per_second / 1e9, speed.single_flops / 1e9, speed.double_flops / 1e9,
        speed.launch_seconds * 1e6);
  }
  return report;
}

Hardware choose_hardware(const Config& config, Plan& plan, const Context& context,
                         std::shared_ptr<Accelerators>& loaded) {
  Hardware cpu;
  cpu.description = fmt::format("CPU ({})", choice_of(instruction_sets, config.hardware.instruction_set).name);
  // Whether a step succeeded on all ranks of a solve: they exchange arrays in their back end's layout.
  const auto succeeds = [&](const auto& step) {
    bool succeeded = false;
    try {
      succeeded = step();
    } catch (const Error& error) {
      if (demands_device(config.hardware)) throw;
      cpu.notices.push_back(fmt::format("using the CPU: {}", error.what()));
    }
    return context.ranks.total(succeeded ? 0 : 1) == 0;
  };

  DeviceOffer offer;
  const bool found = succeeds([&] { return !(offer = find_devices(config, plan, context, loaded)).devices.empty(); });
  const int sharers = count_sharers(found ? &loaded->devices()[offer.devices.front()] : nullptr, context.job);
  if (!found) return cpu;

  Hardware hardware{loaded, offer.devices};
  const DeviceInfo& smallest = loaded->devices()[offer.devices.back()];
  hardware.doubles_on_host = context.ranks.total(smallest.has_double_precision ? 0 : 1) > 0;
  if (hardware.doubles_on_host && !plan.reversing_axes.empty()) {  // such a back end does not fold
    plan.reversing_axes.clear();
    plan.symmetric_matrix = false;
    plan.solver = choose_solver(config, plan);
  }
  SolverPlan solver_for_cpu = std::exchange(plan.solver, solver_on(offer, config, plan, context.ranks));
  // A device's kernels for blocks are laid out for the widest.
  if (plan.solver.block_width > 1) plan.solver.block_width = BlockAlgebra::max_columns;
  DeviceSavings savings;
  if (!succeeds([&] {
        savings = fit_into(smallest, sharers, config, plan, context.ranks.size(), hardware.doubles_on_host);
        return true;
      })) {
    plan.solver = std::move(solver_for_cpu);
    return cpu;
  }
  plan.solver.inverts_slab = false;
  plan.solver.rebuilds_operators = context.ranks.total(savings.rebuilds_tables ? 1 : 0) > 0;

  const int count = int(offer.devices.size()), threads = context.ranks.size() > 1 ? 1 : context.threads.count() / count;
  const DeviceEstimate estimate = estimate_device_memory(config, plan, context.ranks.size(), savings);
  // A point of a sweep sees only its own group of ranks, so it leaves room for all others that may share its device.
  const int possible_sharers = config.is_in_sweep ? context.job.node().size : sharers;
  const DeviceLoad load = plan_load(smallest, possible_sharers, config, plan, estimate, threads);
  for (const int device : offer.devices) loaded->reserve(device, load.arena_bytes, load.spare_bytes);
  hardware.lanes = count * load.lanes;
  hardware.spare_device_bytes = load.spare_bytes;
  plan.concurrent_solves = config.has_many_solves() ? hardware.lanes : 1;
  hardware.description = "OpenCL on " + loaded->devices()[offer.devices.front()].name;
  if (count > 1) hardware.description += fmt::format(" and {} more", count - 1);
  savings.checks_in_single = stays_in_single_precision(config, plan);
  const double likely_bytes = estimate_device_memory(config, plan, context.ranks.size(), savings).total();
  hardware.description += fmt::format(", {:.0f} MB for a solve", std::ceil(likely_bytes / megabyte));
  return hardware;
}

std::unique_ptr<Backend> Hardware::make_backend(const HardwareConfig& config, const Context& context,
                                                const Voxels& voxels) const {
  if (!accelerators) return make_host_backend(context, voxels, config.instruction_set, config.fft);
  std::vector<std::unique_ptr<Backend>> parts;
  parts.reserve(devices.size());
  for (const int device : devices)
    parts.push_back(
        accelerators->make_backend(device, context, voxels, {config.fft, doubles_on_host, config.instruction_set}));
  return make_spread_backend(std::move(parts), context.threads);
}

}  // namespace aureole
