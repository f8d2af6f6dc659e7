// The units that a table's heading may state.
#pragma once

#include <string_view>

namespace aureole {

/// A photon's energy times its wavelength in vacuum, in eV um.
inline constexpr double planck_times_c = 1.239841984;

/// `spectral` is any that gives a wavelength.
enum class Dimension { none, angle, length, energy, frequency, wavenumber, spectral };

struct Unit {
  std::string_view name;
  std::string_view spellings;  ///< Between blanks, as key_of gives them.
  Dimension dimension;
  /// In degrees or in um. For an energy, a frequency or a wavenumber, it is the light's 1/wavelength in 1/um.
  double size;

  bool measures(Dimension wanted) const {
    return dimension == wanted || (wanted == Dimension::spectral && dimension != Dimension::angle);
  }
  /// The vacuum wavelength in um.
  double wavelength(double value) const { return dimension == Dimension::length ? value * size : 1 / (value * size); }
};

/// Null if the text names none.
const Unit* find_unit(std::string_view text);

}  // namespace aureole
