// Which discretisation a run uses; doc/accuracy.md has the measurements behind the rules.
#pragma once

#include "model/config.hpp"

namespace aureole {

/// `indices` are all that the particle will have: over a whole sweep, if there is one.
Discretisation choose_discretisation(const Config& config, std::span<const Complex> indices);

/// Where ADDA's point dipoles err by several percent or more on usual grids.
bool is_high_contrast(Complex index);

/// The fewest voxels along x when the grid is left to the program.
Index min_default_cells(const Discretisation& discretisation, std::span<const Complex> indices);

}  // namespace aureole
