#pragma once

#include "results/observable.hpp"

namespace aureole {

/// Areas are in the user's units.
struct CrossSections {
  double extinction, absorption;
  double scattering;  ///< Into all directions.
};

/// Where Cext - Cabs is the scattering and has its digits, it stands in for the far field's integral.
bool difference_gives_scattering(double extinction, double absorption);

CrossSections cross_sections_of(const Solution& solution);

/// The arrays wavelength and eq_rad.
Dataset size_dataset(double wavelength, double equivalent_radius);
/// As the arrays Cext, Cabs and Csca.
Dataset to_dataset(const CrossSections& sections, const Config& config);

/// Sets the efficiency Q<name> of the cross section C<name>.
void derive_efficiency(Dataset& results, const std::string& name, const std::string& ending);

}  // namespace aureole
