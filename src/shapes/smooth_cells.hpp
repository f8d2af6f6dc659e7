// A smooth surface for a set of cells. Each face of the staircase is replaced by the tangent plane of a quadric through
// the faces around it, and each corner moves to where the planes of its faces meet. No quadric reaches over a sharp
// edge, so flat faces and their edges stay where they are.
#pragma once

#include <functional>

#include "core/types.hpp"
#include "shapes/triangles.hpp"

namespace aureole {

struct CellSet {
  Int3 box;
  std::function<bool(const Int3&)> contains;  ///< It is also asked beyond the box, where it must be false.
  /// If more is known than the staircase: how far the surface lies beyond the face between these two cells, in cells.
  std::function<double(const Int3& inner, const Int3& outer)> shift = {};
};

/// Closed triangles that face outward. The cell (0, 0, 0) spans from the origin to (1, 1, 1).
std::vector<Corner> smooth_surface(const CellSet& cells);

}  // namespace aureole
