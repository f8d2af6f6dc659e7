#include "ocl/opencl.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace aureole {

void check(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  const bool memory =
      status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY;
  throw Error("OpenCL failed with status {} while {}{}", status, action,
              memory ? ": the device may be out of memory" : "");
}

bool is_gpu(const cl::Device& device) { return (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0; }

std::vector<cl::Device> list_devices() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);  // a failure here or below means no driver or no device
  std::vector<cl::Device> devices;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> found;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &found);
    devices.insert(devices.end(), found.begin(), found.end());
  }
  std::stable_partition(devices.begin(), devices.end(), is_gpu);
  return devices;
}

cl::Context open_context(const cl::Device& device) {
  cl_int status = CL_SUCCESS;
  cl::Context context(device, nullptr, nullptr, nullptr, &status);
  check(status, "opening the device");
  return context;
}

}  // namespace aureole
