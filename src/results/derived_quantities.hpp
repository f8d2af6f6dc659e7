#pragma once

#include "results/dataset.hpp"

namespace aureole {

/// What one linear polarization gives towards the results of -derived. Areas are in the user's units.
struct PolarizedScattering {
  double copolarized, crosspolarized;  ///< 4 pi dCsca/dOmega backwards, along the incident field and across it.
  double dichroism;                    ///< The mean of this over Y and X is the circular dichroism.
};

Dataset to_dataset(const PolarizedScattering& scattering);

}  // namespace aureole
