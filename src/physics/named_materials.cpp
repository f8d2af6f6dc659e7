#include "physics/named_materials.hpp"

#include <gsl/gsl_spline.h>

#include <algorithm>
#include <memory>
#include <ranges>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "physics/material_fits.hpp"

namespace aureole {
namespace {

constexpr double gigahertz_times_um = 299'792.458, freezing_point = 273.15;

Material ranged_material(const std::string& source, double shortest, double longest,
                         const std::function<Complex(double)>& index) {
  Material material = Material::function(index, source);
  material.n.shortest = shortest;
  material.n.longest = longest;
  return material;
}

Complex sum_of_poles(std::span<const double> numbers, double energy) {
  Complex eps = numbers.front();
  for (const auto pole : numbers.subspan(1) | std::views::chunk(4))
    eps += Complex{pole[0], -pole[1] * energy} / Complex{square(pole[2]) - square(energy), -pole[3] * energy};
  return eps;
}

/// Zero beyond the last knot.
std::function<double(double)> logarithmic_spline(std::span<const double> knots) {
  std::vector<double> x, y;
  for (const auto knot : knots | std::views::chunk(2)) {
    x.push_back(std::log(knot[0]));
    y.push_back(std::log(knot[1]));
  }
  const std::shared_ptr<gsl_spline> spline(gsl_spline_alloc(gsl_interp_cspline, x.size()), gsl_spline_free);
  gsl_spline_init(spline.get(), x.data(), y.data(), x.size());
  return [spline, first = x.front(), last = x.back()](double wavelength) {
    const double at = std::log(wavelength);
    return at > last + 1e-9 ? 0 : std::exp(gsl_spline_eval(spline.get(), std::clamp(at, first, last), nullptr));
  };
}

Material fitted_material(const MaterialFit& fit, const std::string& name) {
  const std::span<const double> c = fit.numbers;
  switch (fit.form) {
    case MaterialForm::poles:
      return ranged_material(name, fit.shortest, fit.longest,
                             [c](double x) { return std::sqrt(sum_of_poles(c, planck_times_c / x)); });
    case MaterialForm::splines:
      return {name, {logarithmic_spline(c), fit.shortest, fit.longest}, {logarithmic_spline(fit.loss_numbers)}};
    case MaterialForm::formula:
      return {name, Dispersion::formula(int(c[0]), {c.begin() + 1, c.end()}, fit.shortest, fit.longest),
              Dispersion::constant(0)};
  }
  std::unreachable();
}

void require_temperature(std::string_view name, double kelvin, double coldest, double warmest) {
  constexpr double rounding = 1e-9;
  if (kelvin < coldest - rounding || kelvin > warmest + rounding)
    throw Error("{} is known from {:g} to {:g} K, not at {:g} K", name, coldest, warmest, kelvin);
}

/// Two Debye relaxations, from 0.5 to 500 GHz: Turner, Kneifel & Cadeddu, J. Atmos. Oceanic Technol. 33, 33 (2016).
Material microwave_water(double kelvin) {
  require_temperature("water", kelvin, freezing_point - 40, freezing_point + 50);
  const double t = kelvin - freezing_point;
  const auto index = [t](double wavelength) {
    const double omega = 2 * pi * 1e9 * gigahertz_times_um / wavelength;
    const auto relaxed = [&](double step, double seconds) { return step / Complex{1, -omega * seconds} - step; };
    return std::sqrt(87.9144 + t * (-0.404399 + t * (9.58726e-4 - t * 1.32802e-6)) +
                     relaxed(81.11 * std::exp(-4.434e-3 * t), 1.302e-13 * std::exp(662.7 / (t + 134.2))) +
                     relaxed(2.025 * std::exp(-1.073e-2 * t), 1.012e-14 * std::exp(608.9 / (t + 134.2))));
  };
  return ranged_material(fmt::format("water at {:g} K", kelvin), gigahertz_times_um / 500, gigahertz_times_um / 0.5,
                         index);
}

/// From 0.01 to 3000 GHz: Maetzler, Thermal Microwave Radiation (IET, 2006), section 5.3.
Material microwave_ice(double kelvin) {
  require_temperature("ice", kelvin, 20, 273.16);
  const double t = kelvin - 273.16, theta = 300 / kelvin - 1, boltzmann = std::exp(335 / kelvin);
  const double alpha = (0.00504 + 0.0062 * theta) * std::exp(-22.1 * theta);
  const double beta = 0.0207 / kelvin * boltzmann / square(boltzmann - 1) + std::exp(-9.963 + 0.0372 * t);
  const auto index = [=](double wavelength) {
    const double f = gigahertz_times_um / wavelength;
    return std::sqrt(Complex{3.1884 + 9.1e-4 * t, alpha / f + (beta + 1.16e-11 * f * f) * f});
  };
  return ranged_material(fmt::format("ice at {:g} K", kelvin), gigahertz_times_um / 3000, gigahertz_times_um / 0.01,
                         index);
}

/// The second takes over gradually, in the last part of the first one's range.
Material continued_by(const Material& first, const Material& second) {
  const double ends = first.n.longest, begins = std::max(second.n.shortest, ends / 2);
  return ranged_material(first.source, first.n.shortest, second.n.longest, [=](double x) {
    if (x <= begins || x >= ends) return (x <= begins ? first : second).index(x);
    const double share = square(std::sin(pi / 2 * std::log(x / begins) / std::log(ends / begins)));
    return (1 - share) * first.index(x) + share * second.index(x);
  });
}

NamedMaterial named_fit(const MaterialFit& fit) {
  const auto names = fit.names | std::views::split(' ') | std::ranges::to<std::vector<std::string>>();
  NamedMaterial named{names, std::string(fit.source), fitted_material(fit, names.front())};
  if (names.front() == "water") {
    named.origin += "; microwaves by Turner, Kneifel and Cadeddu 2016";
    named.material = continued_by(named.material, microwave_water(freezing_point + 25));
    named.at_temperature = microwave_water;
  } else if (names.front() == "ice") {
    named.origin += "; microwaves by Maetzler 2006";
    named.material = continued_by(named.material, microwave_ice(266));
    named.at_temperature = microwave_ice;
  }
  return named;
}

/// Chang & Charalampopoulos, Proc. R. Soc. Lond. A 430, 577 (1990).
Complex flame_soot(double wavelength) {
  const double x = std::log(wavelength);
  return {1.811 + x * (0.1263 + x * (0.027 + x * 0.0417)), 0.5821 + x * (0.1213 + x * (0.2309 - x * 0.01))};
}

}  // namespace

std::vector<NamedMaterial> all_materials() {
  auto materials = material_fits() | std::views::transform(named_fit) | std::ranges::to<std::vector>();
  materials.push_back({{"soot"}, "Chang and Charalampopoulos 1990", ranged_material("soot", 0.4, 30, flame_soot)});
  materials.push_back({{"vacuum", "air"}, "exactly 1", Material::constant(1)});
  return materials;
}

std::optional<NamedMaterial> find_material(std::string_view name) {
  static const std::vector<NamedMaterial> materials = all_materials();  // a sweep asks at every point
  const auto found = std::ranges::find_if(materials, [wanted = lower_case(name)](const NamedMaterial& each) {
    return std::ranges::contains(each.names, wanted, lower_case);
  });
  return found == materials.end() ? std::nullopt : std::optional(*found);
}

}  // namespace aureole
