// Extinction, absorption and scattering, which every run gives.
#include "results/cross_sections.hpp"

#include <utility>

#include "results/adjoint.hpp"
#include "results/scattering_integrals.hpp"
#include "system/energy_balance.hpp"

namespace aureole {
namespace {

Dataset describe_problem(const Problem& problem) {
  const LightConfig& light = problem.config.light;
  return size_dataset(light.wavelength * light.host_index, problem.particle.equivalent_radius());
}

/// Csca may take an integral over directions, which is left out if nobody will see it or another observable does it.
bool needs_scattering(const Problem& problem) {
  const Config& config = problem.config;
  const WantedResults& wanted = config.wanted;
  if (wanted.derived) return true;
  if (wanted.scattering || wanted.asymmetry) return false;
  return problem.gives_by_products;
}

/// A clear particle's extinction is x^3 of the sum that it is the imaginary part of. Where that nears the rounding, it
/// is had from the balance of energy, which the accurate scheme keeps exactly.
bool is_below_rounding(const Solution& solution) {
  constexpr double min_size_parameter = 1e-3;
  const Problem& problem = solution.problem;
  return problem.particle.discretisation.lattice && problem.background->is_uniform() &&
         problem.particle.size_parameter() < min_size_parameter;
}

Dataset measure_cross_sections(const Solution& solution) {
  const Config& config = solution.problem.config;
  if (needs_scattering(solution.problem)) return to_dataset(cross_sections_of(solution), config);
  const EnergyBalance balance = energy_balance(solution);
  Dataset results = to_dataset({balance.extinction, balance.absorption, 0}, config);
  results.erase_if([](const Array& array) { return array.name == "Csca"; });
  return results;
}

/// It follows the ways of cross_sections_of.
void adjoint_of_cross_sections(Adjoint& adjoint) {
  const Problem& problem = adjoint.problem;
  const WantedResults& wanted = problem.config.wanted;
  double extinction = adjoint.weight("Cext"), absorption = adjoint.weight("Cabs");
  double scattering =
      adjoint.weight("Csca_whole") + (wanted.scattering || wanted.asymmetry ? 0 : adjoint.weight("Csca"));
  const auto is_difference = [&] {
    if (problem.plan.cell) return true;
    const EnergyBalance balance = energy_balance(adjoint.solution);
    return problem.background->is_lossless() && difference_gives_scattering(balance.extinction, balance.absorption);
  };
  if (!problem.plan.cell && is_below_rounding(adjoint.solution)) {
    absorption += extinction;
    scattering += std::exchange(extinction, 0);
  } else if (scattering != 0 && is_difference()) {
    extinction += scattering;
    absorption -= std::exchange(scattering, 0);
  }
  adjoint.add_extinction(extinction);
  adjoint.add_absorption(absorption);
  add_integrals(adjoint, {scattering, {}});
}

void derive_efficiencies(const Config& /*config*/, Dataset& results, const std::string& ending) {
  for (const char* name : {"ext", "abs", "sca"}) {
    if (results.contains(std::string("C") + name + ending)) derive_efficiency(results, name, ending);
  }
}

}  // namespace

Dataset size_dataset(double wavelength, double equivalent_radius) {
  Dataset results;
  results.set({"wavelength", "um", "Wavelength, as it was given", Rule::per_grid, Goal::none, false}, wavelength);
  results.set({"eq_rad", "um", "Radius of the sphere of equal volume", Rule::additive, Goal::none, false},
              equivalent_radius);
  return results;
}

bool difference_gives_scattering(double extinction, double absorption) {
  constexpr double min_albedo = 0.01;  // below which the solver's error would show in the difference
  return std::abs(extinction - absorption) >= min_albedo * std::abs(extinction);
}

CrossSections cross_sections_of(const Solution& solution) {
  const EnergyBalance balance = energy_balance(solution);
  // Light leaves a periodic target in orders, and not in all directions.
  if (solution.problem.plan.cell)
    return {balance.extinction, balance.absorption, balance.extinction - balance.absorption};
  if (is_below_rounding(solution)) {
    const double scattering = integrate_over_all_directions(solution).scattering;
    return {balance.absorption + scattering, balance.absorption, scattering};
  }
  if (solution.problem.background->is_lossless() && difference_gives_scattering(balance.extinction, balance.absorption))
    return {balance.extinction, balance.absorption, balance.extinction - balance.absorption};
  return {balance.extinction, balance.absorption, integrate_over_all_directions(solution).scattering};
}

Dataset to_dataset(const CrossSections& sections, const Config& config) {
  Dataset results;
  // With two periods the reflectance and the transmittance lead a refinement.
  const auto& periods = config.particle.periods;
  const Goal lead = periods && periods->count() == 2 ? Goal::none : Goal::cross_section;
  results.set({"Cext", "um^2", "Extinction cross section", Rule::additive, lead}, sections.extinction);
  results.set({"Cabs", "um^2", "Absorption cross section", Rule::additive, lead}, sections.absorption);
  // A sweep's table always has this column.
  const Goal goal = config.is_in_sweep ? lead : Goal::none;
  results.set({"Csca", "um^2", "Scattering cross section", Rule::additive, goal, false}, sections.scattering);
  if (config.wanted.derived) {  // -Csca may put a cone's value in the place of the whole
    results.set({"Csca_whole", "um^2", "Scattering into all directions", Rule::additive, Goal::none, false},
                sections.scattering);
  }
  return results;
}

void derive_efficiency(Dataset& results, const std::string& name, const std::string& ending) {
  Array efficiency = results.at(fmt::format("C{}{}", name, ending));
  efficiency.name.front() = 'Q';
  efficiency.units.assign(1, '1');
  efficiency.meaning = fmt::format("C{} over the cross section of the sphere of equal volume", name);
  efficiency.rule = Rule::ratio;
  efficiency.goal = Goal::none;
  const double area = pi * square(results.value("eq_rad"));
  for (double& value : efficiency.values) value /= area;
  results.set(std::move(efficiency));
}

extern const Observable cross_sections{.is_wanted = [](const Config&) { return true; },
                                       .describe = describe_problem,
                                       .measure = measure_cross_sections,
                                       .derive = derive_efficiencies,
                                       .adjoint = adjoint_of_cross_sections,
                                       .is_sampled_from_far_field = true};

}  // namespace aureole
