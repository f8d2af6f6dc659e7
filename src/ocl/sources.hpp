// The texts of the .cl files, which the build embeds.
#pragma once

#include <string_view>

namespace aureole::sources {

extern const std::string_view blocks, common, cyclic, fused, general, library, operands, tensor, vectors, voxels;

}  // namespace aureole::sources
