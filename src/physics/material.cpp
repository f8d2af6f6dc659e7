#include "physics/material.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace aureole {
namespace {

constexpr std::size_t max_coefficients = 17;

/// c[0] is the formulae's C1.
double evaluate(int number, const std::vector<double>& c, double x) {
  const double x2 = x * x;
  const auto pairs = [&](std::size_t first, auto term) {
    double sum = 0;
    for (std::size_t i = first; i + 1 < c.size(); i += 2) sum += c[i] == 0 ? 0 : c[i] * term(c[i + 1]);
    return sum;
  };
  const auto power = [&](double exponent) { return std::pow(x, exponent); };
  const auto pole = [&](std::size_t i) {
    return c[i] == 0 ? 0 : c[i] * power(c[i + 1]) / (x2 - std::pow(c[i + 2], c[i + 3]));
  };
  switch (number) {
    case 1: return std::sqrt(1 + c[0] + pairs(1, [&](double b) { return x2 / (x2 - b * b); }));
    case 2: return std::sqrt(1 + c[0] + pairs(1, [&](double b) { return x2 / (x2 - b); }));
    case 3: return std::sqrt(c[0] + pairs(1, power));
    case 4: return std::sqrt(c[0] + pole(1) + pole(5) + pairs(9, power));
    case 5: return c[0] + pairs(1, power);
    case 6: return 1 + c[0] + pairs(1, [&](double b) { return 1 / (b - 1 / x2); });
    case 7: return c[0] + c[1] / (x2 - 0.028) + c[2] / square(x2 - 0.028) + x2 * (c[3] + x2 * (c[4] + x2 * c[5]));
    case 8: {
      const double refraction = c[0] + c[1] * x2 / (x2 - c[2]) + c[3] * x2;  // (n^2 - 1)/(n^2 + 2)
      return std::sqrt((1 + 2 * refraction) / (1 - refraction));
    }
    default: return std::sqrt(c[0] + c[1] / (x2 - c[2]) + c[3] * (x - c[4]) / (square(x - c[4]) + c[5]));
  }
}

}  // namespace

Dispersion Dispersion::constant(double value) {
  return {[value](double) { return value; }};
}

Dispersion Dispersion::table(std::vector<std::pair<double, double>> points, const std::string& source) {
  if (points.empty()) throw Error("{}: there is no table of optical constants", source);
  for (const auto& [x, value] : points) {
    if (!(x > 0) || !std::isfinite(x + value))
      throw Error("{}: wavelengths must be positive, and all values finite, unlike {:g} at {:g}", source, value, x);
  }
  const auto wavelength = &std::pair<double, double>::first;
  if (points.front().first > points.back().first) std::ranges::reverse(points);
  std::ranges::stable_sort(points, {}, wavelength);
  const auto interpolate = [points, wavelength](double x) {
    const auto above = std::ranges::lower_bound(points, x, {}, wavelength);
    if (above == points.begin() || above == points.end())
      return (above == points.end() ? points.back() : *above).second;
    const auto& below = *(above - 1);
    return std::lerp(below.second, above->second, (x - below.first) / (above->first - below.first));
  };
  return {interpolate, points.front().first, points.back().first};
}

Dispersion Dispersion::formula(int number, std::vector<double> coefficients, double shortest, double longest) {
  coefficients.resize(std::max(coefficients.size(), max_coefficients));
  return {[=](double x) { return evaluate(number, coefficients, x); }, shortest, longest};
}

Material Material::table(const std::vector<std::pair<double, Complex>>& rows, const std::string& source) {
  std::vector<std::pair<double, double>> n, k;
  for (const auto& [wavelength, index] : rows) {
    n.emplace_back(wavelength, index.real());
    k.emplace_back(wavelength, index.imag());
  }
  return {source, Dispersion::table(std::move(n), source), Dispersion::table(std::move(k), source)};
}

Material Material::function(const std::function<Complex(double)>& index, const std::string& source) {
  return {source, {[index](double x) { return index(x).real(); }}, {[index](double x) { return index(x).imag(); }}};
}

Complex Material::index(double wavelength) const {
  const double shortest = std::max(n.shortest, k.shortest), longest = std::min(n.longest, k.longest);
  if (shortest > longest) {
    throw Error("{} gives n from {:g} to {:g} um and k from {:g} to {:g} um, so no wavelength has both", source,
                n.shortest, n.longest, k.shortest, k.longest);
  }
  if (wavelength < shortest * (1 - 1e-12) || wavelength > longest * (1 + 1e-12)) {
    throw Error("{} covers {:g} to {:g} um, not {:g}: give -lambda in um, within that range", source, shortest, longest,
                wavelength);
  }
  const Complex index{n.at(wavelength), k.at(wavelength)};
  if (!std::isfinite(std::abs(index)))
    throw Error("{} gives no finite refractive index at {:g} um", source, wavelength);
  return index;
}

}  // namespace aureole
