#pragma once

#include "model/config.hpp"

namespace aureole {

/// Makes one list of the materials that a scene names and those of -m.
void merge_shape_materials(Config& config);

}  // namespace aureole
