#include "physics/green.hpp"

#include <gsl/gsl_sf_expint.h>

namespace aureole {
namespace {

/// Ci(x) + i Si(x), given exp(ix). Nearly all of a table's arguments are so large that the asymptotic series reaches
/// rounding, in a tenth of the library's time.
Complex trigonometric_integrals(double x, Complex wave) {
  constexpr double asymptotic_from = 40, rounding = 2e-16;
  if (x < asymptotic_from) return {gsl_sf_Ci(x), gsl_sf_Si(x)};
  const double inverse = 1 / x;
  Complex sum = 0;  // of n! / (ix)^(n+1)
  for (double n = 1, term = inverse; std::abs(term) > rounding * inverse; n += 2) {
    sum -= Complex{term * n * inverse, term};
    term *= -n * (n + 1) * inverse * inverse;
  }
  return Complex{0, pi / 2} + wave * sum;
}

/// In this and the next, `cutoff` is exp(i pi r).
Radial filtered_with(Complex cutoff, double k, double r) {
  const double below = (pi - k) * r, above = (pi + k) * r;
  const Complex wave = cis(k * r);
  const Complex lower = trigonometric_integrals(below, cutoff * std::conj(wave)),
                upper = trigonometric_integrals(above, cutoff * wave);
  const Complex c{lower.real() - upper.real(), pi};
  const double s = upper.imag() + lower.imag();
  const double response = (cutoff.imag() - pi * r * cutoff.real()) / (2 * pi * pi * cube(r));
  // The filtered scalar function g = n / (pi r), and its derivatives.
  const Complex g = (wave.imag() * c + wave.real() * s) / (pi * r);
  const Complex slope = ((k * (wave.real() * c - wave.imag() * s) + 2 * cutoff.imag() / r) / pi - g) / r;
  const Complex curvature = -k * k * g - 4 * pi * response - 2.0 * slope / r;
  return {k * k * g + slope / r + 4 * pi / 3 * response, (curvature - slope / r) / (r * r)};
}

/// Of the filtered static tensor to the point dipole's.
double static_filter_ratio(Complex cutoff, double r) {
  const double x = pi * r;
  return 2 / (3 * pi) * (3 * trigonometric_integrals(x, cutoff).imag() + x * cutoff.real() - 4 * cutoff.imag());
}

}  // namespace

Sym3 point_tensor_derivative(double k, const Vec3& r, int axis) {
  const auto f = spherical_wave_derivatives<4>(k, length(r));
  Sym3 result = scaled(point_factors(f, k, 1).at(r), r[axis]);
  for (int other = 0; other < 3; ++other) {
    if (other == axis) result[axis] += 2 * r[axis] * f[2];
    if (other != axis) result[6 - axis - other] += r[other] * f[2];
  }
  return result;
}

Radial filtered_tensor(double k, double distance) { return filtered_with(cis(pi * distance), k, distance); }

Radial statically_filtered_tensor(double k, double distance) {
  const double ratio = static_filter_ratio(cis(pi * distance), distance);
  const Radial point = point_tensor(k, distance);
  return {ratio * point.a, ratio * point.b};
}

Radial dynamically_filtered_tensor(double k, double distance) {
  const Complex cutoff = cis(pi * distance);
  const Radial filtered = filtered_with(cutoff, k, distance);
  const double lacking = (1 - static_filter_ratio(cutoff, distance)) / cube(distance);  // of the static point dipole
  return {filtered.a - lacking, filtered.b + 3 * lacking / square(distance)};
}

Radial gaussian_tensor(double width, double distance, double density) {
  const double x = distance / (std::numbers::sqrt2 * width);
  // The regularized incomplete gamma function P(5/2, x^2).
  const double enclosed =
      x > 30 ? 1 : std::erf(x) - 2 * std::numbers::inv_sqrtpi * x * (1 + 2 * x * x / 3) * std::exp(-x * x);
  return {-enclosed / cube(distance) - 4 * pi / 3 * density, 3 * enclosed / (cube(distance) * square(distance))};
}

}  // namespace aureole
