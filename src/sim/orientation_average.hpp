#pragma once

#include "sim/observer.hpp"
#include "sim/problem.hpp"

namespace aureole {

Result run_orientation_average(Problem& problem, Observer& observer);

}  // namespace aureole
