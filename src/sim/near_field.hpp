#pragma once

#include "sim/excitation.hpp"
#include "sim/result.hpp"

namespace aureole {

/// The total fields at the points that the configuration names; on the root only. Collective.
std::vector<NearField> near_fields(Problem& problem, const Excitation& solved);

}  // namespace aureole
