#pragma once

#include <array>
#include <string>
#include <vector>

namespace aureole {

using Corner = std::array<float, 3>;

/// The corners of a mesh file's triangles, three by three. The mesh part, which is loaded only when used, returns this
/// from its entry point.
using TriangleReader = std::vector<Corner> (*)(const std::string& path);

}  // namespace aureole
