#pragma once

#include "sim/journal.hpp"
#include "sim/observer.hpp"
#include "sim/problem.hpp"

namespace aureole {

Result run_orientation_average(Problem& problem, Observer& observer, Journal& journal);

}  // namespace aureole
