// The field that a periodic target's voxels and all their images send straight to a place.
#pragma once

#include "observables/lattice_sums.hpp"
#include "observables/near_point.hpp"
#include "physics/periodic_cell.hpp"

namespace aureole {

/// At the cells of a region, as point dipoles.
LatticeSums periodic_sums(const PeriodicCell& cell, const SourceLattice& from, std::span<const VoxelDipole> sources,
                          const Region& region, Threads& threads);

/// Sets the fields and their places, at points in voxel sides from the centre of the box. It skips those that are
/// already marked as in the substrate.
void set_periodic_field(const PeriodicCell& cell, const SourceLattice& from, std::span<const VoxelDipole> sources,
                        std::span<const Vec3> points, std::span<NearField> fields, Threads& threads);

}  // namespace aureole
