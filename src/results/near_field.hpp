#pragma once

#include "results/result.hpp"
#include "system/solution.hpp"

namespace aureole {

/// The total fields at the points that the configuration names; on the root only. Collective.
std::vector<NearField> near_fields(Problem& problem, const Solution& solved);

}  // namespace aureole
