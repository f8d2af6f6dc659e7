#pragma once

#include "sim/journal.hpp"
#include "sim/observer.hpp"
#include "sim/problem.hpp"

namespace aureole {

Result run_fixed_orientation(Problem& problem, Observer& observer, Journal& journal);

}  // namespace aureole
