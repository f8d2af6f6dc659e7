#pragma once

#include "physics/mie.hpp"
#include "sim/excitation.hpp"
#include "sim/result.hpp"

namespace aureole {

/// Absorption is 4 pi k times the sum of the squared dipole moments with this weight.
Response::Function loss_weight(const Problem& problem);

/// Albedo, backscatter and mass absorption.
void add_derived_quantities(const Problem& problem, double backscatter, CrossSections& sections);

/// Extinction, absorption and, for a dipole source, decay rates.
CrossSections basic_cross_sections(Problem& problem, const Excitation& solved);

/// The least of Cext over its bound from the norms of E and P and, for a dipole source, of its radiative over its total
/// rate.
double weakest_share(Problem& problem, const Excitation& solved);

/// Cext - Cabs; or, where that would be lost in the solver's error, the integral of the far field.
double unabsorbed(const Problem& problem, const Excitation& solved, const CrossSections& sections);

/// The exact result for the layered sphere that the particle stands for.
MieEfficiencies exact_efficiencies(const Config& config, const Particle& particle);

/// Adds what the user wants of Csca, Csca.g and g. Returns a record of each integral.
std::vector<Named<Quadrature>> integrate_scattering(Problem& problem, const Excitation& solved,
                                                    CrossSections& sections);

}  // namespace aureole
