#pragma once

#include "model/gradient_request.hpp"
#include "results/adjoint.hpp"

namespace aureole {

/// An objective at one point of a job, to first order in the arrays that observables measure.
struct LinearObjective {
  std::string name, units;
  ResultWeights weights;
  bool is_alike_in_sweep = true;  ///< Whether its adjoint field is smooth from point to point.
};

/// Those of the configuration. A ratio gives way to the arrays that it is derived from.
std::vector<LinearObjective> linear_objectives(const Config& config, const Dataset& results);

/// Whether this array follows from the inputs alone.
bool needs_no_solution(const std::string& name);

/// The weighted sum. Unpolarized light is the mean of Y and X.
double weighted_sum(const ResultWeights& weights, const Dataset& results);

}  // namespace aureole
