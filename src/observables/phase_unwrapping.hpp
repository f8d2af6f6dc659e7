#pragma once

#include <span>
#include <vector>

#include "core/types.hpp"

namespace aureole {

/// The argument of a square image, made continuous from its first corner. It grows through the brightest pixels first,
/// so the jumps that a vortex forces lie where the light is dimmest.
std::vector<double> unwrapped_phase(std::span<const Complex> image, Index side);

}  // namespace aureole
