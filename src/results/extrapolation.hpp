// From results on several grids to their limit on a fine one.
#pragma once

#include <span>
#include <valarray>

namespace aureole {

/// The same numbers, as one grid gives them.
struct Rung {
  double step;  ///< The voxel's side.
  std::valarray<double> numbers;
};

struct Estimate {
  std::valarray<double> value, error;
};

inline constexpr std::size_t min_rungs = 5;

/// The error covers the scatter about the fit, its drift as the finest rung joins, and doubt about the order.
Estimate extrapolate(std::span<const Rung> rungs, bool smooth);

}  // namespace aureole
