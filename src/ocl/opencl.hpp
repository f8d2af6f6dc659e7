// OpenCL itself: its header, its errors and its devices.
#pragma once

#include <CL/opencl.hpp>
#include <string_view>
#include <vector>

namespace aureole {

/// Throws an Error that says what failed, unless the status is success.
void check(cl_int status, std::string_view action);

bool is_gpu(const cl::Device& device);

/// Of all platforms, GPUs first. Empty where there is no driver.
std::vector<cl::Device> list_devices();

cl::Context open_context(const cl::Device& device);

}  // namespace aureole
