// Effective media: Bohren & Huffman, Absorption and Scattering of Light by Small Particles, section 8.5.
#pragma once

#include "physics/material.hpp"

namespace aureole {

enum class MixingRule {
  maxwell_garnett,  ///< Separate small spheres of the second material in the first.
  bruggeman,        ///< Grains of both, neither of which surrounds the other.
};

/// `fraction` is the second material's share of the volume.
Material mixture(MixingRule rule, const Material& first, const Material& second, double fraction);

}  // namespace aureole
