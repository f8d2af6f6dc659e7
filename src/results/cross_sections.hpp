#pragma once

#include "physics/mie.hpp"
#include "results/result.hpp"
#include "system/energy_balance.hpp"

namespace aureole {

/// Albedo, backscatter and mass absorption.
void add_derived_quantities(const Problem& problem, double backscatter, CrossSections& sections);

/// Extinction, absorption and, for a dipole source, decay rates.
CrossSections basic_cross_sections(Problem& problem, const Solution& solved);

/// Cext - Cabs; or, where that would be lost in the solver's error, the integral of the far field.
double unabsorbed(const Problem& problem, const Solution& solved, const CrossSections& sections);

/// The exact result for the layered sphere that the particle stands for.
MieEfficiencies exact_efficiencies(const Config& config, const Particle& particle);

/// Adds what the user wants of Csca, Csca.g and g. Returns a record of each integral.
std::vector<Named<Quadrature>> integrate_scattering(Problem& problem, const Solution& solved, CrossSections& sections);

}  // namespace aureole
