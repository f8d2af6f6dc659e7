#include "tuning/hardware.hpp"

#include <filesystem>
#include <fstream>

#include "core/cache_folder.hpp"
#include "core/memory.hpp"
#include "core/module.hpp"
#include "tuning/time_estimate.hpp"

namespace aureole {
namespace {

/// An empty file that says that a GPU has compiled kernels for this box, without the cost of asking its driver.
std::filesystem::path compiled_mark(const Int3& box) {
  return cache_folder() / fmt::format("box-{}x{}x{}", box.x, box.y, box.z);
}

bool gpu_pays(const Config& config, const Plan& plan, const Context& context, bool started) {
  std::error_code unreadable;
  const GpuState state{started, std::filesystem::exists(compiled_mark(plan.particle.grid.box), unreadable)};
  constexpr double doubt = 1.15;  // in a close race the CPU leaves the card to others
  const bool pays = !plan.direct_product && doubt * gpu_seconds(config, plan, state) <
                                                cpu_seconds(config, plan, context.threads.count() * context.job.size());
  return context.ranks.all(pays);
}

/// Linux reaches a GPU through one of these files. Without any, asking OpenCL would only load its CPU drivers, which
/// can take 0.1 s and 60 MB.
bool may_have_gpu() {
  constexpr std::array files{"/dev/nvidiactl", "/dev/kfd", "/dev/dri", "/dev/dxg"};
  return std::ranges::any_of(files, [](const char* file) { return std::filesystem::exists(file); });
}

/// The device for this rank; throws if there is no suitable one.
int pick_device(const HardwareConfig& config, const std::vector<DeviceInfo>& devices, double bytes,
                const Communicator& ranks) {
  if (devices.empty()) throw Error("no OpenCL device was found; is a driver installed?");
  const auto gpus = int(std::ranges::count_if(devices, &DeviceInfo::is_gpu));
  const int index = config.device.value_or(gpus > 0 ? ranks.node().rank % gpus : 0);
  if (index >= std::ssize(devices))
    throw Error("-gpu: there is no device {}; -gpu list shows the {} found", index, devices.size());
  const DeviceInfo& device = devices[index];
  if (!device.has_double_precision) throw Error("the OpenCL device {} lacks double precision", device.name);
  const Index sharers = config.device || gpus == 0 ? ranks.node().size : ceil_div(ranks.node().size, gpus);
  if (bytes * double(sharers) > device.memory_bytes) {
    throw OutOfMemory("the problem needs {:.0f} MB of memory on the OpenCL device {}, which has {:.0f} MB",
                      bytes * double(sharers) / megabyte, device.name, device.memory_bytes / megabyte);
  }
  return index;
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

std::unique_ptr<Accelerators> load_accelerators() {
  return std::unique_ptr<Accelerators>(reinterpret_cast<Accelerators* (*)()>(module_entry("opencl"))());
}

Hardware choose_hardware(const Config& config, const Plan& plan, const MemoryEstimate& memory, const Context& context,
                         std::shared_ptr<Accelerators>& loaded) {
  const HardwareConfig& asked = config.hardware;
  const bool demanded = asked.backend == BackendKind::opencl || asked.device;
  Hardware hardware;
  if (!config.prognosis &&
      (demanded || (asked.backend == BackendKind::automatic && gpu_pays(config, plan, context, loaded != nullptr)))) {
    bool has_gpu = false, usable = false;
    try {
      if (!loaded && (demanded || may_have_gpu())) loaded = load_accelerators();
      hardware.accelerators = loaded;
      has_gpu = loaded && std::ranges::any_of(loaded->devices(), &DeviceInfo::is_gpu);
      if (demanded || has_gpu) hardware.device = pick_device(asked, loaded->devices(), memory.solver(), context.ranks);
      usable = demanded || has_gpu;
    } catch (const Error& error) {
      if (demanded) throw;
      if (has_gpu) hardware.notices.push_back(fmt::format("using the CPU: {}", error.what()));
    }
    // Ranks exchange arrays in their back end's layout, so all must have the same.
    if (!context.ranks.all(usable)) hardware.accelerators.reset();
  }
  hardware.description = hardware.accelerators
                             ? "OpenCL on " + hardware.accelerators->devices().at(hardware.device).name
                             : fmt::format("CPU ({})", choice_of(instruction_sets, asked.instruction_set).name);
  return hardware;
}

std::unique_ptr<Backend> Hardware::make_backend(const HardwareConfig& config, const Context& context,
                                                const Voxels& voxels) const {
  if (!accelerators) return make_host_backend(context, voxels, config.instruction_set, config.fft);
  auto backend = accelerators->make_backend(device, context, voxels, config.fft);
  if (accelerators->devices().at(device).is_gpu && !cache_folder().empty())
    std::ofstream(compiled_mark(voxels.box)).close();
  return backend;
}

}  // namespace aureole
