// The field that a periodic target's voxels and all their images send straight to a place.
#pragma once

#include "matvec/ewald_table.hpp"
#include "observables/lattice_sums.hpp"
#include "observables/transposed_field.hpp"
#include "physics/periodic_cell.hpp"

namespace aureole {

/// The sums over images for every offset from the particle's box to a region.
class PeriodicKernels {
 public:
  /// The places of exp(ikR)/R, and of the first component of its gradient, among an offset's numbers.
  static constexpr Index scalar = 6, gradient = 7;

  PeriodicKernels(const PeriodicCell& cell, const SourceLattice& from, const Region& region, EwaldNumbers numbers,
                  Threads& threads);
  /// Green's tensor, with one of those numbers.
  OffsetKernel with(Index number) const;

 private:
  Region offsets_;
  Index width_;
  OffsetTable table_;
};

/// At the cells of a region, as point dipoles.
LatticeSums periodic_sums(const PeriodicCell& cell, const SourceLattice& from, std::span<const VoxelDipole> sources,
                          const Region& region, Threads& threads);

/// Sets the fields and their places, at points in voxel sides from the centre of the box. It skips those that are
/// already marked as in the substrate.
void set_periodic_field(const PeriodicCell& cell, const SourceLattice& from, std::span<const VoxelDipole> sources,
                        std::span<const Vec3> points, std::span<NearField> fields, Threads& threads);
/// Its transpose.
void add_transposed_periodic_field(const PeriodicCell& cell, const SourceLattice& from, std::span<const Vec3> points,
                                   std::span<const NearField> factors, const TransposedField& target, Threads& threads);

}  // namespace aureole
