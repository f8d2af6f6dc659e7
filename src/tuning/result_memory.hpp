// The memory that results take, which counts where a job holds many of them.
#pragma once

#include "model/plan.hpp"

namespace aureole {

/// Of the results for one orientation on one grid, without any T-matrix, which checks its own size. An average has the
/// far field's part and the rest in samples of their own.
struct ResultBytes {
  double far_field = 0, rest = 0;
};
ResultBytes result_bytes(const Config& config, const Plan& plan);

/// How many samples of this size a list of orientations holds at once, if so many threads work on it.
Index samples_in_part(double sample_bytes, Index workers);

/// The most that the results of a sweep or an average take at once, with the copies that make results.nc. Zero for
/// other jobs. `reusable` is what the solver has given back by the time that they are written.
double many_results_bytes(const Config& config, const Plan& plan, double reusable);

/// Roughly the fields that a gradient keeps of the solutions and their adjoints, over all ranks.
double gradient_bytes(const Config& config, const Plan& plan);

}  // namespace aureole
