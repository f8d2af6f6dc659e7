// particle.tmat.h5, in version 1 of the format that treams reads.
#pragma once

#include <string>

#include "jobs/job.hpp"

namespace aureole {

/// The bytes of the file, on the root; collective. The HDF5 part, which is loaded only when used, returns this from its
/// entry point. `spectrum` is null, or a sweep over the wavelength alone.
using TMatrixEncoder = std::string (*)(const Dataset& results, const Simulation& simulation,
                                       const SweepPoints* spectrum);

}  // namespace aureole
