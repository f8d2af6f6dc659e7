#pragma once

#include <array>
#include <set>
#include <string>

namespace aureole {

/// Those of general.cl.
inline constexpr std::array general_radices{2, 3, 4, 5, 7, 8};

/// OpenCL C for `dft(radix, inverse, v)` with these radices, spelt out from the CPU's butterflies.
std::string butterfly_source(const std::set<int>& radices);

}  // namespace aureole
