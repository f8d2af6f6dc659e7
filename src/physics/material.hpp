#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/types.hpp"

namespace aureole {

/// A real function of the vacuum wavelength in um, known between two wavelengths.
struct Dispersion {
  std::function<double(double)> at;
  double shortest = 0, longest = 1e300;

  static Dispersion constant(double value);
  /// Linear in the wavelength, between points in any order.
  static Dispersion table(std::vector<std::pair<double, double>> points, const std::string& source);
  /// One of the nine dispersion formulae of refractiveindex.info.
  static Dispersion formula(int number, std::vector<double> coefficients, double shortest, double longest);
};

struct Material {
  std::string source;  ///< Empty for a constant.
  Dispersion n, k;

  static Material constant(Complex index) {
    return {"", Dispersion::constant(index.real()), Dispersion::constant(index.imag())};
  }
  /// Linear between rows of the vacuum wavelength in um and the index, in any order. `source` names it in errors.
  static Material table(const std::vector<std::pair<double, Complex>>& rows, const std::string& source);
  /// The index by the vacuum wavelength in um. Any thread may call the function.
  static Material function(const std::function<Complex(double)>& index, const std::string& source);
  /// Throws outside its range.
  Complex index(double wavelength) const;
};

}  // namespace aureole
