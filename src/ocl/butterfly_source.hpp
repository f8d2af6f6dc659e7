#pragma once

#include <set>
#include <string>

namespace aureole {

inline constexpr int largest_gpu_radix = 20;

/// OpenCL C for `dft(radix, inverse, v)` with these radices, spelt out from the CPU's butterflies.
std::string butterfly_source(const std::set<int>& radices);

}  // namespace aureole
