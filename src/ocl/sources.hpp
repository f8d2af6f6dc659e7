// The texts of the .cl files, which the build embeds.
#pragma once

#include <string_view>

namespace aureole::sources {

extern const std::string_view common, fused, library, reduce, tensor, voxels;

}  // namespace aureole::sources
