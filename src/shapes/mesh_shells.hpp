// From loose triangles to closed surfaces.
#pragma once

#include <cstdint>

#include "shapes/triangles.hpp"

namespace aureole {

/// A closed surface, or several that cannot be told apart because they share faces.
struct Shell {
  bool is_oriented = true;   ///< Its triangles face one way, so it has a winding number and not only a parity.
  bool was_oriented = true;  ///< They did so as given.
};

struct ShelledMesh {
  std::vector<Corner> corners;
  std::vector<std::int32_t> shell_of;  ///< By triangle.
  std::vector<Shell> shells;
  std::vector<std::string> repairs;  ///< For the log.
};

/// Welds corners that differ by rounding, drops repeated faces, and turns the faces of each shell the way most of them
/// go. Throws unless the result is closed.
ShelledMesh find_shells(const std::vector<Corner>& corners, const std::string& source);

}  // namespace aureole
