// The coefficients of the built-in materials. doc/materials.md has their sources and misfits.
#pragma once

#include <span>
#include <string_view>

namespace aureole {

enum class MaterialForm {
  poles,    ///< eps = c + sum of (a - i b E) / (w^2 - E^2 - i g E), with E in eV: c, and then a, b, w, g of each pole.
  splines,  ///< Natural cubic splines of ln n and ln k over ln lambda: the wavelength and the value at each knot.
  formula,  ///< The number of one of refractiveindex.info's formulae for n, and then its coefficients.
};

struct MaterialFit {
  std::string_view names;  ///< Separated by blanks.
  MaterialForm form;
  double shortest, longest;  ///< In um.
  std::span<const double> numbers;
  std::span<const double> loss_numbers;  ///< The spline of k, which is zero beyond its last knot.
  std::string_view source;
};

std::span<const MaterialFit> material_fits();

}  // namespace aureole
