// particle.tmat.h5, in version 1 of the format that treams reads.
#pragma once

#include <string>

#include "jobs/simulation.hpp"

namespace aureole {

/// The bytes of the file, on the root; collective. The HDF5 part, which is loaded only when used, returns this from its
/// entry point.
using TMatrixEncoder = std::string (*)(const Dataset& results, const Simulation& simulation);

}  // namespace aureole
