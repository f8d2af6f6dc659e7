// The transposes of the maps from the voxels' dipole moments to the fields at points, for adjoint solves. A point's
// factors weigh its E and H. The result h at the voxels makes the sum of h . P equal to the sum of those weighted
// fields.
#pragma once

#include "observables/direct_field.hpp"
#include "shapes/voxels.hpp"

namespace aureole {

struct TransposedField {
  const Voxels& particle;  ///< With the runs of all ranks.
  /// Where h is wanted: this rank's voxels, and perhaps empty ones, in a box about the same centre.
  const Voxels& canvas;
  std::span<CVec3> field;
  std::span<CVec3> inner;  ///< The factors of VoxelDipole::field.
};

inline bool is_weighted(const NearField& factors) { return factors.electric != CVec3{} || factors.magnetic != CVec3{}; }

/// A point in the cell numbers of the particle's box.
struct WeightedPlace {
  Vec3 place;
  NearField factors;
};

/// The voxels' like in another period.
struct PeriodImage {
  Int3 shift;
  Complex phase = 1;
};

/// The images that reach a region of the particle's cells, and the kernel for the offsets from a box to a region of its
/// own. Without them the particle is alone.
struct Repetition {
  std::function<std::vector<PeriodImage>(const Region&)> images = {};
  std::function<OffsetKernel(const SourceLattice&, const Region&)> kernel = {};
};

/// Of the lattice sums and the LatticeField that is made with `from`.
void add_transposed_lattice_field(const SourceLattice& from, std::span<const WeightedPlace> places,
                                  const Repetition& repetition, const TransposedField& target, Threads& threads);

/// Of add_direct_field, for all the points that it was given.
void add_transposed_direct_field(const DirectFieldSetting& setting, std::span<const Vec3> points,
                                 std::span<const NearField> factors, const TransposedField& target, Threads& threads);

}  // namespace aureole
