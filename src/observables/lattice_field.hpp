#pragma once

#include <span>
#include <vector>

#include "core/instruction_set.hpp"
#include "observables/near_point.hpp"
#include "parallel/threads.hpp"
#include "physics/lattice.hpp"

namespace aureole {

/// A voxel, its dipole moment, and the field of all voxels within it.
struct Source {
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

/// The field that the voxels send straight to the points of a region, from a convolution on the extended lattice.
class LatticeField {
 public:
  struct Method {
    Lattice lattice;
    Precision precision;
    InstructionSet instruction_set;
  };

  /// The sources are in file order, in a box of this size.
  LatticeField(std::span<const Source> sources, const Int3& box, const Region& region, const Method& method,
               Threads& threads);

  /// At a point in cell numbers.
  NearField at(const Vec3& point) const;

 private:
  struct Corner {
    CVec3 electric, magnetic;
    int filled;  // of the eight cells that meet there
  };

  /// These two take the 27 cells from `first` on. The count is 0 if they hold no voxel, and 64 if they are full.
  int filled_from(const Int3& first) const;
  CVec3 by_parabolas(const Int3& first, const Vec3& point) const;

  Lattice lattice_;
  Region region_;
  std::vector<CVec3> centres_;   // E in each cell
  std::vector<Corner> corners_;  // the upper one of each cell
};

}  // namespace aureole
