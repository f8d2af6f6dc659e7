#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "core/types.hpp"

namespace aureole {

using Corner = std::array<float, 3>;

inline Corner to_corner(const Vec3& point) { return {float(point.x), float(point.y), float(point.z)}; }
inline Vec3 point_of(const Corner& corner) { return {corner[0], corner[1], corner[2]}; }

/// Appends a fan of triangles, three corners each. It serves a concave polygon too, as the parts outside it cancel in a
/// winding number. The fan starts at the least corner, so that a polygon that is listed twice gives the same triangles.
inline void append_polygon(std::vector<Corner>& corners, std::span<const Corner> polygon) {
  const std::size_t count = polygon.size(), apex = std::ranges::min_element(polygon) - polygon.begin();
  for (std::size_t i = 1; i + 1 < count; ++i)
    corners.insert(corners.end(), {polygon[apex], polygon[(apex + i) % count], polygon[(apex + i + 1) % count]});
}

/// The triangles in the bytes of a file whose format is "stl" or "obj". The mesh part, which is loaded only when
/// used, returns this from its entry point.
using TriangleReader = std::vector<Corner> (*)(const std::string& path, std::string_view bytes,
                                               const std::string& format);

std::vector<Corner> read_ply(const std::string& path, std::string_view bytes);

/// ASCII files of Gmsh 2 and 4: the surface of their tetrahedra, or without any their triangles and quadrangles.
std::vector<Corner> read_gmsh(const std::string& path);

}  // namespace aureole
