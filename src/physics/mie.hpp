#pragma once

#include <span>
#include <vector>

#include "core/types.hpp"

namespace aureole {

struct SphereLayer {
  double size_parameter;  ///< Of its outer surface.
  Complex index;
};

struct MieEfficiencies {
  double extinction, absorption;
};

/// The exact result for concentric layers, listed from the core outwards: Yang, Appl. Opt. 42, 1710 (2003).
MieEfficiencies mie_efficiencies(std::span<const SphereLayer> layers);

}  // namespace aureole
