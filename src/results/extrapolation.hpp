// From the same numbers on several grids to their best estimate, with its error. doc/errors.md has the method.
#pragma once

#include <span>
#include <vector>

namespace aureole {

/// The numbers as one grid gives them. In a list, the finest grid is the last.
struct Rung {
  double step;  ///< The voxel's side.
  std::span<const double> numbers;
  bool is_wave_limited = false;  ///< Whether so few voxels span a wavelength that this makes most of its error.
};

struct Estimate {
  std::vector<double> values, errors;
};

/// The finest grid's numbers, with errors from their distance to the two grids before. It needs two rungs.
Estimate settle(std::span<const Rung> rungs);

/// The limit for a step of zero, where errors fall as the step's square. It takes the last three rungs: the outer two
/// give the limit, and the middle one tells how well that law holds.
Estimate extrapolate_quadratically(std::span<const Rung> rungs);

/// The limit for a step of zero, where errors fall in proportion to the step but scatter from grid to grid. It needs
/// three rungs. All the numbers are given the same weights, so linear relations between them survive.
Estimate extrapolate(std::span<const Rung> rungs);

}  // namespace aureole
