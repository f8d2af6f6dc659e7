// A body inside closed surfaces of triangles.
#pragma once

#include "shapes/shape.hpp"
#include "shapes/triangles.hpp"

namespace aureole {

struct MeshBody {
  Shape shape;
  std::string summary;  ///< Its parts, and what was mended.
};

/// The union of the closed parts, less their cavities. The corners go three by three, in the user's units. `source`
/// names them in errors.
MeshBody mesh_body(std::vector<Corner> corners, const std::string& source);

/// For triangles that are known to be closed and to face outward. The shape has no volume.
Shape sound_mesh_body(std::vector<Corner> corners);

}  // namespace aureole
