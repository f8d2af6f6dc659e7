#include "ocl/accelerator.hpp"

#include <deque>

#include "linalg/distributed.hpp"
#include "ocl/device_algebra.hpp"
#include "ocl/device_convolution.hpp"
#include "ocl/device_folding.hpp"
#include "ocl/device_speed.hpp"
#include "ocl/split_backend.hpp"

namespace aureole {
namespace {

struct OpenDevice {
  OpenDevice(const cl::Device& handle, int number, int cores) : device(handle, number, cores), fused_axes(device) {}
  Device device;
  FusedAxes fused_axes;
};

class DeviceBackend final : public Backend {
 public:
  DeviceBackend(std::shared_ptr<OpenDevice> open, const Context& context, const Voxels& voxels, FftKind fft)
      : open_(std::move(open)),
        space_(context, voxels, open_->device, fft == FftKind::library),
        workspace_(context, voxels, open_->device, open_->fused_axes, space_.map()),
        algebra_(make_device_block_algebra(context, voxels, open_->device)),
        fft_(fft) {}

  Space& space() override { return space_; }
  std::unique_ptr<Convolution> convolution(const ConvolutionSpec& spec) override {
    return make_device_convolution(spec, fft_, workspace_);
  }
  const BlockAlgebra* block_algebra() const override { return algebra_.get(); }
  std::unique_ptr<Folding> folding(std::span<const int> axes) override { return make_device_folding(workspace_, axes); }
  void finish() override { open_->device.finish(); }
  bool is_reentrant() const override { return workspace_.context.ranks.size() == 1; }

 private:
  std::shared_ptr<OpenDevice> open_;
  Distributed<DeviceSpace> space_;
  DeviceWorkspace workspace_;
  std::unique_ptr<BlockAlgebra> algebra_;
  FftKind fft_;
};

/// Its UUID or its place on the bus, by the extensions that tell those; else its number in the list.
std::string address_of(const cl::Device& device, std::size_t number) {
  for (const cl_device_info query : {CL_DEVICE_UUID_KHR, CL_DEVICE_PCI_BUS_INFO_KHR}) {
    std::string bytes(16, 0);  // both have this size
    if (clGetDeviceInfo(device(), query, bytes.size(), bytes.data(), nullptr) == CL_SUCCESS) return bytes;
  }
  return std::to_string(number);
}

class OpenCl final : public Accelerators {
 public:
  explicit OpenCl(int cores) : cores_(cores) {}

  const std::vector<DeviceInfo>& devices() const override {
    std::call_once(listed_, [this] {
      for (const cl::Device& device : list_devices()) {
        devices_.push_back({device.getInfo<CL_DEVICE_NAME>(), is_gpu(device),
                            device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0,
                            double(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()),
                            double(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()),
                            device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != 0, device.getInfo<CL_DRIVER_VERSION>(),
                            address_of(device, devices_.size())});
        slots_.emplace_back().handle = device;
      }
    });
    return devices_;
  }

  void open(int device) override { opened(device); }
  DeviceSpeed measure(int device) override { return measure_speed(opened(device)->device); }

  void fill_cache(int device, std::span<const Int3> boxes) override {
    OpenDevice& open = *opened(device);
    for (const Int3& box : boxes) {
      for (const Precision precision : {Precision::fp32, Precision::fp64}) {
        if (precision == Precision::fp64 && !open.device.has_double_precision) continue;
        for (const ConvolutionSpec& spec : {ConvolutionSpec{nullptr, precision}, {nullptr, precision, {}, CVec3{}}}) {
          for (const AxisSpec& axis : axis_specs(spec, box)) {
            if (fits_fused_axis(open.device, axis)) open.fused_axes.get(axis);
          }
        }
      }
    }
    open.device.programs.fill_cache();
  }

  void reserve(int device, double arena_bytes, double spare_bytes) override {
    opened(device)->device.memory.reserve_arena(Index(arena_bytes));
    opened(device)->device.programs.leave_memory(spare_bytes);
  }

  std::unique_ptr<Backend> make_backend(int device, const Context& context, const Voxels& voxels,
                                        const DeviceUse& use) override {
    const std::shared_ptr<OpenDevice>& open = opened(device);
    open->device.queue.charge_to(context.timer);
    open->device.programs.insist_on_special(use.special_kernels);
    auto backend = std::make_unique<DeviceBackend>(open, context, voxels, use.fft);
    if (!use.doubles_on_host) return backend;
    return make_split_backend(make_host_backend(context, voxels, use.host_instructions, use.fft), std::move(backend),
                              open->device, voxels);
  }

  double take_peak_bytes(int device) override { return double(opened(device)->device.memory.take_peak()); }

 private:
  struct Slot {
    cl::Device handle;
    std::mutex mutex;
    std::shared_ptr<OpenDevice> open;  // opening takes longer than a small solve
  };

  const std::shared_ptr<OpenDevice>& opened(int device) {
    devices();
    Slot& slot = slots_.at(device);
    const std::scoped_lock lock(slot.mutex);
    if (!slot.open) slot.open = std::make_shared<OpenDevice>(slot.handle, device, cores_);
    return slot.open;
  }

  int cores_;
  mutable std::once_flag listed_;
  mutable std::vector<DeviceInfo> devices_;
  mutable std::deque<Slot> slots_;
};

}  // namespace

/// It compiles on up to so many cores.
extern "C" Accelerators* aureole_opencl(int cores) { return new OpenCl(cores); }

}  // namespace aureole
