// The grid of a periodic target. Its voxels take their sides from the periods, which are never rounded.
#pragma once

#include "model/config.hpp"
#include "physics/periodic_cell.hpp"

namespace aureole {

/// Changes the grid of one particle by as little as puts whole voxels into each period and into the height. Bodies
/// that lie far apart keep their own grid, and so do lists of voxels. Without `any_sides` the voxels keep their shape.
Grid fit_to_periods(const Config& config, Grid grid, bool any_sides);

/// Films, gratings and wires need one voxel along the axes on which they do not vary, unless the user is to see them.
Grid in_slices(const Config& config, Grid grid);

/// The shape with those of its images that reach into the box. A face that two of them share is then no surface.
Shape shape_in_cell(const Config& config, const Grid& grid);

/// The user's periods, in units of a voxel's longest side.
PeriodicCell whole_cell(const Config& config, const Grid& grid, double side);
/// The cell that is solved for, which may be one slice of that. It has no Bloch vector yet.
PeriodicCell solved_cell(const Config& config, const Grid& grid, double side);

}  // namespace aureole
