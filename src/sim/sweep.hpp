// Runs over many wavelengths or sizes.
#pragma once

#include "sim/simulation.hpp"

namespace aureole {

/// Sets the wavelength, size and refractive indices of a configuration from its materials and its sweep. For a sweep
/// this is its most demanding point, whose grid and scheme then serve all.
Config resolve_optics(Config config);

/// Solves each point of the simulation's sweep on its grid.
Result run_sweep(const Simulation& base, Observer& observer, Journal& journal);

}  // namespace aureole
