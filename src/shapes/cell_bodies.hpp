// From a list of cells to another list, or to a body with a surface.
#pragma once

#include "shapes/shape.hpp"

namespace aureole {

/// From runs in file order, which are kept in memory.
CellList listed_cells(const Int3& extent, std::vector<Run> runs);

// These take a shape with cells, in a box that is at least its extent.

/// Turned by axes that keep the lattice. Its `own_size` is its extent along x over the old box's.
Shape turned_cells(const Shape& shape, const Int3& box, const Axes& axes);
/// Without the empty layers at the bottom and the top.
Shape trimmed_cells(const Shape& shape, const Int3& box);

/// Not if it has many domains, as a graded body has, or a vast box.
bool can_smooth_cells(const Shape& shape);

enum class CellSurface { blocks, smooth };
/// The body that cells with these sides fill, in their whole box. It is made of blocks if it cannot be smooth.
Shape cell_body(const Shape& shape, const Int3& box, const Vec3& sides, CellSurface surface);

/// The body that fills these parts of cubic cells, from 0 to 1, with x fastest. Its box is the whole array, and it has
/// no size of its own.
Shape filled_body(const Int3& box, std::vector<float> fractions);

}  // namespace aureole
