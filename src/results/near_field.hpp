#pragma once

#include "results/result.hpp"
#include "system/solution.hpp"

namespace aureole {

/// The total fields at the points that the configuration names; on the root of the problem's ranks only. Collective.
/// Any thread may call `is_signalled`, often; once it is true on a rank, or the run is cancelled, all throw Cancelled.
std::vector<NearField> near_fields(Problem& problem, const Solution& solved, const std::function<bool()>& is_signalled);

}  // namespace aureole
