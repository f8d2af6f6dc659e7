// Signs that a result may not be physical.
#pragma once

#include "sim/plan.hpp"
#include "sim/result.hpp"

namespace aureole {

std::vector<std::string> cautions_before(const Config& config, const Plan& plan);
std::vector<std::string> cautions_after(const Plan& plan, const Result& result);

}  // namespace aureole
