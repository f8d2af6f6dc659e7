// The field and the vector potential of the voxels, as point dipoles, at the cells of a region of their lattice.
#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "core/instruction_set.hpp"
#include "parallel/threads.hpp"
#include "physics/lattice.hpp"

namespace aureole {

/// A voxel, its dipole moment, and the field of all voxels within it.
struct VoxelDipole {
  Int3 cell;
  CVec3 dipole, field;
};

/// Cells from `low` up to `high`, in the numbering of the particle's box.
struct Region {
  Int3 low, high;

  /// The four cells along each axis that the field at a point, in cell numbers, draws on.
  static Region around(const Vec3& point);
  Region joined(const Region& other) const;
  Int3 size() const { return high - low; }
  bool contains(const Int3& cell) const;
  Index number(const Int3& cell) const { return dot(cell - low, Int3{1, size().x, size().x * size().y}); }
};

Int3 rounded_down(const Vec3& r);

/// By Region::number. A cell's own voxel is left out.
struct LatticeSums {
  std::vector<CVec3> field;      ///< The sum of G P.
  std::vector<CVec3> potential;  ///< The sum of P exp(ikR)/R.
};

/// The particle's box, and how to convolve over it.
struct SourceLattice {
  Int3 box;
  Lattice lattice;
  Precision precision;
  InstructionSet instruction_set;
};

/// By the solver's convolution, on a box that holds both the particle's and the region. The sources are in file order.
LatticeSums sums_on_joined_box(const SourceLattice& from, std::span<const VoxelDipole> sources, const Region& region,
                               Threads& threads);

/// What takes the places of Green's tensor and of exp(ikR)/R, by the offset.
using OffsetKernel = std::function<std::pair<Sym3, Complex>(const Int3&)>;

/// By a convolution for each `block` of the particle's box, whose tensor covers only the offsets from that block to the
/// region. It has no symmetry to use, and so is slower for each cell, but needs no memory for the space between.
LatticeSums sums_by_blocks(const SourceLattice& from, std::span<const VoxelDipole> sources, const Region& region,
                           const Int3& block, Threads& threads, const OffsetKernel& kernel = {});

/// The sides of that convolution's array, and its bytes for each cell.
Int3 block_transform_lengths(const Region& region, const Int3& block);
inline constexpr double block_transform_bytes = 10 * sizeof(Complex);

}  // namespace aureole
