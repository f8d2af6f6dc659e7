#pragma once

#include "observables/fourier_sums.hpp"
#include "observables/near_point.hpp"
#include "physics/lattice.hpp"
#include "physics/sheet_waves.hpp"

namespace aureole {

/// The field with which a stack answers a periodic target's dipoles: a sum of plane waves in each medium.
class PeriodicAnswer {
 public:
  /// For these points, in voxel sides. They and the stack must outlive it. Collective.
  PeriodicAnswer(const PeriodicCell& cell, const Stack& stack, double k, const Sampling& sampling,
                 const Vector& dipoles, std::span<const Vec3> points);

  void add_to(std::span<NearField> fields, Threads& threads) const;

 private:
  /// Those points have one height, and come in the order of their places across the rows.
  void add_at_height(std::span<const Index> numbers, std::span<NearField> fields) const;

  const Stack& stack_;
  double k_;
  std::span<const Vec3> points_;
  LateralWaves waves_;
  std::vector<SheetWaves> sheets_;  // for each of those in turn
};

/// The transpose, as waves at the voxels of this box; see transposed_field.hpp.
std::vector<PlaneWave> transposed_periodic_answer(const PeriodicCell& cell, const Stack& stack, const Lattice& lattice,
                                                  const Int3& box, std::span<const Vec3> points,
                                                  std::span<const NearField> factors);

}  // namespace aureole
