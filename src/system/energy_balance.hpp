// The power that a solved particle takes from the light. The solver's depth and the cross sections both rest on it.
#pragma once

#include "system/solution.hpp"

namespace aureole {

/// Of a point dipole, relative to its rate in the free medium.
struct DecayRates {
  double total, nonradiative;
  std::optional<double> surface;  ///< The total without the particle, over a substrate.
};

/// Areas are in the user's units.
struct EnergyBalance {
  double extinction, absorption;
  std::optional<DecayRates> decay;
};

/// Absorption is 4 pi k times the sum of the squared dipole moments with this weight.
VoxelPolarizability::Function loss_weight(const Problem& problem);

EnergyBalance energy_balance(const Solution& solved);

/// The least of Cext over its bound from the norms of E and P and, for a dipole source, of its radiative over its total
/// rate.
double weakest_share(const Solution& solved);

}  // namespace aureole
