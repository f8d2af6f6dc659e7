// Whether refined results have the accuracy that was asked for.
#pragma once

#include "results/dataset.hpp"

namespace aureole {

/// The tolerance of backscatter, patterns and fields, over that of cross sections.
inline constexpr double local_leeway = 3;

/// An array's estimated error, measured as its Goal says.
struct BudgetUse {
  std::string name;
  double error = 0;
  double leeway = 1;  ///< What the array is allowed, over the run's tolerance.

  /// The least tolerance that it meets.
  double tolerance_met() const { return error / leeway; }
};

/// Of the array that is farthest from its goal.
BudgetUse largest_use(const Dataset& results);

}  // namespace aureole
