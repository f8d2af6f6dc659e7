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

/// What a dipole radiates of the work that is done on it, for each unit of |P|^2.
inline double radiated_share(const Problem& problem) { return 2 * cube(problem.particle.lattice.k) / 3; }
/// What takes a sum of Im(E* . P) to a cross section in the user's units, and to an emitter's rate over the free one.
double area_per_work(const Problem& problem);
double rate_per_work(const Problem& problem);
/// The mean of the incident wave's phase over a voxel, where the formulation takes it.
double forward_voxel_factor(const Solution& solved);

/// Absorption is 4 pi k times the sum of the squared dipole moments with this weight.
VoxelPolarizability::Function loss_weight(const Problem& problem);

EnergyBalance energy_balance(const Solution& solved);

/// The least of Cext over its bound from the norms of E and P and, for a dipole source, of its radiative over its total
/// rate.
double weakest_share(const Solution& solved);

}  // namespace aureole
