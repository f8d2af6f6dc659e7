#pragma once

#include "results/observable.hpp"

namespace aureole {

/// The scattered power and its first moment over directions, as areas in the user's units.
struct ScatteringIntegrals {
  double scattering = 0;
  Vec3 moment;  ///< Csca.g, along the background's axes.
};

/// dCsca/dOmega in the user's units, from the scattering amplitude in each direction.
std::vector<double> scattered_intensities(const Problem& problem, std::span<const Vec3> directions,
                                          std::span<const CVec3> amplitudes);

/// By a rule that is exact for the particle's size. Collective.
ScatteringIntegrals integrate_over_all_directions(const Solution& solution);

/// Adds those integrals to an adjoint's sum, with these weights.
void add_integrals(Adjoint& adjoint, const ScatteringIntegrals& weights);

/// As the arrays Csca and Csca.g, where they are wanted.
Dataset to_dataset(const ScatteringIntegrals& integrals, const WantedResults& wanted);

}  // namespace aureole
