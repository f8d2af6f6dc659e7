#include <algorithm>

#include "model/config.hpp"

namespace aureole {
namespace {

/// Throws if `active` holds together with any of the others.
void exclude(bool active, std::string_view name, std::initializer_list<std::pair<bool, std::string_view>> others) {
  for (const auto& [present, other] : others) {
    if (active && present) throw Error("{} cannot be used with {}", name, other);
  }
}

bool is_any(auto value, std::initializer_list<decltype(value)> choices) {
  return std::ranges::count(choices, value) > 0;
}

void check_materials(const Config& config, std::vector<std::string>& warnings) {
  const ParticleConfig& particle = config.particle;
  const Index per_domain = particle.anisotropic ? 3 : 1, needed = per_domain * particle.domains(),
              given = std::ssize(particle.indices);
  if (given % per_domain != 0)
    throw Error("-m: with -anisotr each domain needs three refractive indices, but {} were given", given);
  const GridRequest& grid = particle.grid;
  const bool indices_set_grid =
      !grid.voxels_per_wavelength && grid.cells.x == 0 && (grid.size || grid.equivalent_radius);
  if (given < needed && (!config.prognosis || indices_set_grid)) {
    throw Error("-m: the particle has {} domains and needs {} refractive indices, but {} given", particle.domains(),
                needed, given);
  }
  if (given > needed)
    warnings.push_back(fmt::format("-m: only the first {} of {} refractive indices are used", needed, given));
  const auto used = std::span(particle.indices).first(std::min(given, needed));
  if (std::ranges::all_of(used, [](Complex m) { return m == 1.0; }))
    throw Error("-m: the refractive index is 1, so nothing scatters");
  if (std::ranges::any_of(used, [](Complex m) { return (m * m).imag() < 0; })) {
    warnings.emplace_back("-m: a negative imaginary part means gain; absorption has a positive one");
  }
  if (particle.granules && particle.granules->domain > particle.shape.domains) {
    throw Error("-granul: the shape has no domain {}", particle.granules->domain);
  }
}

void check_formulation(const Config& config, std::vector<std::string>& warnings) {
  using enum PolarizabilityKind;
  const auto& polarizability = config.formulation.polarizability;
  const auto& interaction = config.formulation.interaction;
  const ParticleConfig& particle = config.particle;
  exclude(particle.anisotropic, "-anisotr", {{polarizability && polarizability->kind == cldr, "-pol cldr"}});
  const auto& ratios = particle.grid.voxel_ratios;
  exclude(config.formulation.scheme == Scheme::accurate, "-scheme accurate",
          {{polarizability || interaction, "-pol or -int"},
           {particle.anisotropic, "-anisotr"},
           {ratios.has_value(), "-rect_dip"}});
  if (!ratios) return;
  const PolarizabilityKind kind = polarizability ? polarizability->kind : cldr;
  const InteractionKind coupling = interaction ? interaction->kind : InteractionKind::poi;
  const bool integrated = is_any(coupling, {InteractionKind::igt, InteractionKind::igt_so});
  exclude(true, "-rect_dip",
          {{particle.anisotropic, "-anisotr"},
           {particle.granules.has_value(), "-granul"},
           {!is_any(kind, {cm, cldr, igt_so}), "a -pol other than cm, cldr and igt_so"},
           {!integrated && coupling != InteractionKind::poi, "an -int other than poi, igt and igt_so"}});
  if (kind != igt_so && !has_lattice_sums(*ratios)) {
    throw Error(
        "-rect_dip: with -pol cm or cldr the sides over the shortest must be 1, 1.5, 2 or 3; for others use -pol "
        "igt_so -int igt_so");
  }
  if (integrated != (kind == igt_so) && (ratios->x != ratios->y || ratios->x != ratios->z)) {
    warnings.emplace_back(
        "-rect_dip: results do not converge unless -pol igt_so goes with -int igt or igt_so, and cm or cldr with poi");
  }
}

void check_light(const Config& config) {
  const LightConfig& light = config.light;
  const WantedResults& wanted = config.wanted;
  const BeamKind beam = light.beam.kind;
  const bool wkb = config.solver.initial_field == InitialField::wkb, force = wanted.needs_forces();
  exclude(light.centre.has_value(), "-beam_center",
          {{light.beam.centre.has_value(), "a centre among the arguments of -beam"}});
  const std::string_view average = light.average && !light.average->listed.empty() ? "-orient list" : "-orient avg";
  exclude(force, "-Cpr, -store_force or -torque", {{beam == BeamKind::read, "-beam read"}});
  exclude(light.jones.has_value(), "-polarization",
          {{beam == BeamKind::read || beam == BeamKind::dipole, "-beam read or dipole"},
           {!config.solver.initial_files.empty(), "-init_field read"}});
  exclude(!wanted.near_field.points.empty(), "-near_field", {{beam == BeamKind::read, "-beam read"}});
  exclude(wkb, "-init_field wkb",
          {{light.direction.has_value(), "-prop"},
           {beam != BeamKind::plane, "a -beam other than plane"},
           {light.average || (light.orientation && std::cos(light.orientation->beta * degree) != 1),
            "an -orient that tilts the beam"}});
  exclude(light.average.has_value(), average,
          {{light.direction.has_value(), "-prop, since the orientations are relative to the light"},
           {beam == BeamKind::read, "-beam read, whose field belongs to one orientation"},
           {wanted.amplitude && !wanted.mueller && !config.follows_adda,
            "-scat_matr ampl, since amplitudes have no mean over orientations"}});
  exclude(config.refinement.has_value(), "-refine",
          {{beam == BeamKind::read || !config.solver.initial_files.empty(), "fields read from files for one grid"},
           {config.particle.granules.has_value(), "-granul, whose granules are placed on one grid"},
           {config.particle.shape.name == "line", "-shape line, which is one voxel thick on any grid"}});
  exclude(wanted.t_matrix, "-store_tmatrix",
          {{light.substrate.has_value(), "-surf"}, {!config.solver.initial_files.empty(), "-init_field read"}});
  exclude(wanted.derived, "-derived or -density", {{beam != BeamKind::plane, "a -beam other than plane"}});
  exclude(wanted.mie, "-mie",
          {{config.particle.shape.sphere_layers.empty() || config.particle.granules,
            "a particle other than concentric spheres"},
           {config.particle.anisotropic, "-anisotr"},
           {beam != BeamKind::plane, "a -beam other than plane"},
           {light.substrate.has_value(), "-surf"}});
  if (!light.substrate) return;
  const double upward = light.direction ? normalized(*light.direction).z : 1;
  exclude(true, "-surf",
          {{light.orientation || light.average, "-orient"},
           {force, "-Cpr, -store_force or -torque"},
           {wkb, "-init_field wkb"},
           {is_any(beam, {BeamKind::gaussian, BeamKind::bessel}), "a Gaussian or Bessel -beam"},
           {beam == BeamKind::plane && upward == 0, "a -prop along the surface"}});
  exclude(!light.substrate->index, "-surf with a mirror (inf)",
          {{light.reflection == ReflectionKind::sommerfeld, "-int_surf som"},
           {beam == BeamKind::plane && upward > 0, "light from below, which is the default: give -prop a negative z"}});
}

void check_results(const WantedResults& wanted) {
  exclude(!wanted.any_matrix(), "-scat_matr none",
          {{wanted.theta_steps.has_value(), "-ntheta"},
           {wanted.plane.has_value(), "-yz or -scat_plane"},
           {wanted.needs_grid(), "-store_scat_grid or -phi_integr"}});
  exclude(!wanted.mueller, "-scat_matr ampl", {{wanted.phi_multipliers != 0, "-phi_integr"}});
}

}  // namespace

std::vector<std::string> validate(const Config& config) {
  std::vector<std::string> warnings = config.particle.shape.warnings;
  exclude(config.particle.grid.size.has_value(), "-size",
          {{config.particle.grid.equivalent_radius.has_value(), "-eq_rad"}});
  check_materials(config, warnings);
  check_formulation(config, warnings);
  check_light(config);
  check_results(config.wanted);
  const SolverConfig& solver = config.solver;
  exclude(
      solver.preconditioner == PreconditionerUse::circulant, "-precond circulant",
      {{solver.method != nullptr && solver.method->preconditioning == Preconditioning::none, "-iter cgnr or csym"}});
  exclude(config.hardware.backend == BackendKind::cpu, "-backend cpu", {{config.hardware.device.has_value(), "-gpu"}});
  if (config.hardware.instruction_set > best_instruction_set())
    throw Error("-isa: this processor lacks that instruction set");
  if (config.light.average && config.wanted.amplitude)
    warnings.emplace_back("-scat_matr: an average has no amplitude matrix");
  return warnings;
}

}  // namespace aureole
