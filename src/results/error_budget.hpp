// Whether refined results have the accuracy that was asked for.
#pragma once

#include "results/dataset.hpp"

namespace aureole {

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
