#pragma once

#include "model/config.hpp"

namespace aureole {

/// Turns the materials and the host into plain numbers at the configuration's wavelength. Afterwards that wavelength
/// and all indices are relative to the host.
Config resolve_dispersion(Config config);

}  // namespace aureole
