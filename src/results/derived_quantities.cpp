// Albedo, backscatter, lidar ratio, depolarization, circular dichroism and mass coefficients.
#include "results/derived_quantities.hpp"

#include "results/adjoint.hpp"
#include "results/cross_sections.hpp"

namespace aureole {
namespace {

/// With e = (X +- iY)/sqrt 2 in Cext = 4 pi k Im(E* . P), the difference is 4 pi k Re(E_X* . P_Y - E_Y* . P_X).
double dichroism_term(const Solution& solution) {
  if (solution.polarization == Polarization::given) return 0;
  Problem& problem = solution.problem;
  const bool is_y = solution.polarization == Polarization::y;
  const Vector other = make_source(problem, solution.frame, is_y ? Polarization::x : Polarization::y)->field();
  const double k = problem.particle.lattice.k, area = square(problem.particle.scale.side) / incident_flux(problem);
  const double voxel_factor = problem.far_field.voxel_factor(to_complex(k * solution.frame.direction)).real();
  return (is_y ? 8 : -8) * pi * k * area * voxel_factor * problem.space.dotc(other, solution.dipoles()).real();
}

Dataset measure_derived(const Solution& solution) {
  const Problem& problem = solution.problem;
  const Vec3 back = -solution.frame.direction;
  const CVec3 amplitude = problem.far_field.amplitudes(solution.dipoles(), std::array{back}).front();
  const double area = 4 * pi * square(problem.particle.scale.side / problem.far_field.k) *
                      (1.0 / problem.background->index_towards(back)).real() / incident_flux(problem);
  const CVec3 e = solution.incident_direction();
  // A sphere returns the field along e, and so none along this vector.
  const CVec3 conjugate_across = cross(back, e);
  const double crosspolarized = std::norm(dot(amplitude, conjugate_across));
  return to_dataset(
      PolarizedScattering{area * (norm2(amplitude) - crosspolarized), area * crosspolarized, dichroism_term(solution)});
}

/// Of the backscatter.
void adjoint_of_derived(Adjoint& adjoint) {
  const double co = 4 * pi * adjoint.weight("Cbk_co"), crossed = 4 * pi * adjoint.weight("Cbk_cross");
  if (co == 0 && crossed == 0) return;
  const std::array back{-adjoint.solution.frame.direction};
  const CVec3 amplitude = adjoint.problem.far_field.amplitudes(adjoint.solution.dipoles(), back).front();
  const CVec3 conjugate_across = cross(back.front(), adjoint.solution.incident_direction());
  const CVec3 crosspolarized = dot(amplitude, conjugate_across) * conj(conjugate_across);
  adjoint.add_intensities(back, std::array{amplitude}, std::array{co});
  adjoint.add_intensities(back, std::array{crosspolarized}, std::array{crossed - co});
}

void derive_ratios(const Config& config, Dataset& results, const std::string& ending) {
  const auto value = [&](const char* name) { return results.value(name + ending); };
  // Noise in the absorption of a nearly clear particle must not lift the albedo above 1. Gain may.
  const bool has_gain = config.particle.has_gain();
  const bool by_difference = !config.light.substrate && difference_gives_scattering(value("Cext"), value("Cabs"));
  const double albedo = by_difference ? 1 - value("Cabs") / value("Cext") : value("Csca_whole") / value("Cext");
  results.set({"albedo" + ending, "1", "Single-scattering albedo", Rule::ratio, Goal::fraction},
              has_gain ? albedo : std::min(albedo, 1.0));
  results.set({"Cbk" + ending, "um^2", "Backscatter cross section", Rule::ratio, Goal::local},
              value("Cbk_co") + value("Cbk_cross"));
  derive_efficiency(results, "bk", ending);
  if (const auto& density = config.wanted.density; density || results.contains("mass")) {
    const double radius = results.value("eq_rad");
    const double volume = 4 * pi / 3 * square(radius) * (results.contains("r_eff") ? results.value("r_eff") : radius);
    const double mass = results.contains("mass") ? results.value("mass") : *density * volume;
    // um^2 over um^3 g/cm^3 is m^2/g.
    results.set({"MEC" + ending, "m^2/g", "Mass extinction coefficient", Rule::ratio}, value("Cext") / mass);
    results.set({"MAC" + ending, "m^2/g", "Mass absorption coefficient", Rule::ratio}, value("Cabs") / mass);
    results.set({"MSC" + ending, "m^2/g", "Mass scattering coefficient", Rule::ratio}, value("Csca_whole") / mass);
  }
  results.set({"lidar_ratio" + ending, "sr", "4 pi Cext over Cbk", Rule::ratio}, 4 * pi * value("Cext") / value("Cbk"));
  results.set({"depolarization" + ending, "1", "Cbk_cross over Cbk_co", Rule::ratio, Goal::fraction},
              value("Cbk_cross") / value("Cbk_co"));
  if (ending.empty()) {
    // That of an irregular grain is slight and accidental, and would take many times the work of all the rest.
    const bool is_of_cloud = config.particle.shape.seed || config.ensemble.is_wanted() || config.wanted.expansion;
    results.set({"CD", "um^2", "Cext for (X + iY)/sqrt 2 less that for (X - iY)/sqrt 2", Rule::ratio,
                 is_of_cloud ? Goal::none : Goal::local},
                value("CD_term"));
  }
}

}  // namespace

Dataset to_dataset(const PolarizedScattering& scattering) {
  Dataset results;
  const auto add = [&](const char* name, const char* meaning, double value) {
    results.set({name, "um^2", meaning, Rule::additive, Goal::none, false}, value);
  };
  add("Cbk_co", "Backscatter in the incident polarization", scattering.copolarized);
  add("Cbk_cross", "Backscatter in the other polarization", scattering.crosspolarized);
  add("CD_term", "A term whose mean over Y and X is CD", scattering.dichroism);
  return results;
}

extern const Observable derived_quantities{.is_wanted = [](const Config& config) { return config.wanted.derived; },
                                           .measure = measure_derived,
                                           .derive = derive_ratios,
                                           .adjoint = adjoint_of_derived,
                                           .is_sampled_from_far_field = true,
                                           .resolves_azimuth = true};

}  // namespace aureole
