#include "ocl/accelerator.hpp"

#include "linalg/distributed.hpp"
#include "ocl/device_convolution.hpp"

namespace aureole {
namespace {

class DeviceBackend final : public Backend {
 public:
  DeviceBackend(std::shared_ptr<Device> device, const Context& context, const Voxels& voxels, FftKind fft)
      : device_(std::move(device)),
        space_(context, voxels, *device_),
        workspace_(context, voxels, *device_, space_),
        fft_(fft) {}

  Space& space() override { return space_; }
  std::unique_ptr<Convolution> convolution(const ConvolutionSpec& spec) override {
    return make_device_convolution(spec, fft_, workspace_);
  }
  void finish() override { device_->finish(); }
  bool is_reentrant() const override { return false; }

 private:
  std::shared_ptr<Device> device_;
  Distributed<DeviceSpace> space_;
  DeviceWorkspace workspace_;
  FftKind fft_;
};

bool is_gpu(const cl::Device& device) { return (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0; }

class OpenCl final : public Accelerators {
 public:
  OpenCl() {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);  // a failure here or below means no driver or no device
    for (const cl::Platform& platform : platforms) {
      std::vector<cl::Device> found;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &found);
      handles_.insert(handles_.end(), found.begin(), found.end());
    }
    std::stable_partition(handles_.begin(), handles_.end(), is_gpu);
    for (const cl::Device& device : handles_) {
      devices_.push_back({device.getInfo<CL_DEVICE_NAME>(), is_gpu(device),
                          device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0,
                          double(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>())});
    }
  }

  const std::vector<DeviceInfo>& devices() const override { return devices_; }

  std::unique_ptr<Backend> make_backend(int device, const Context& context, const Voxels& voxels,
                                        FftKind fft) override {
    std::shared_ptr<Device>& open = open_[device];
    if (!open) open = std::make_shared<Device>(handles_.at(device));
    open->charge_to(context.timer);
    return std::make_unique<DeviceBackend>(open, context, voxels, fft);
  }

 private:
  std::vector<cl::Device> handles_;
  std::vector<DeviceInfo> devices_;
  std::map<int, std::shared_ptr<Device>> open_;  // opening takes longer than a small solve
};

}  // namespace

extern "C" Accelerators* aureole_opencl() { return new OpenCl(); }

}  // namespace aureole
