#pragma once

#include <map>

#include "model/config.hpp"

namespace aureole {

/// Applies what the input files state and only all the options together can judge: their units of length, and a voxel
/// file's spacings and anisotropy. `readings` go by option. As ADDA, a voxel file gives only its cells and domains.
void settle_input_files(Config& config, const std::multimap<std::string, Reading>& readings, bool as_adda);

}  // namespace aureole
