#pragma once

#include "model/config.hpp"

namespace aureole {

/// The work of a plain configuration, roughly, in cells of the box times iterations. It needs no grid, and is the same
/// on any machine.
double point_cost(const Config& config);

}  // namespace aureole
