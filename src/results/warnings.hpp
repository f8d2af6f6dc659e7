// Signs that a result may not be physical.
#pragma once

#include "model/plan.hpp"
#include "results/dataset.hpp"

namespace aureole {

std::vector<std::string> warnings_before(const Config& config, const Plan& plan);
std::vector<std::string> warnings_after(const Plan& plan, const Dataset& results);

}  // namespace aureole
