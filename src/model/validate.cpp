#include <algorithm>

#include "model/alignment.hpp"
#include "model/gradient_request.hpp"
#include "model/instruments.hpp"
#include "model/particle.hpp"
#include "model/periodic_plan.hpp"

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

void require(bool holds, std::string_view option, std::string_view expectation) {
  if (!holds) throw Error("{}: {}", option, expectation);
}

bool is_positive(double value) { return value > 0 && std::isfinite(value); }
bool is_finite(const Vec3& v) { return std::isfinite(v.x + v.y + v.z); }

// The parsers refuse a bad number as they read it, and quote it. These checks hold for a Config that was filled in
// directly, and for each point of a sweep.

void check_particle_ranges(const ParticleConfig& particle) {
  const GridRequest& grid = particle.grid;
  require(is_positive(grid.size.value_or(1)), "-size", "the length must be positive");
  require(is_positive(grid.equivalent_radius.value_or(1)), "-eq_rad", "the radius must be positive");
  require(is_positive(grid.voxels_per_wavelength.value_or(1)), "-dpl", "the number must be positive");
  const auto [fewest, most] = std::minmax({grid.cells.x, grid.cells.y, grid.cells.z});
  const bool lacks_y_and_z = grid.cells.y == 0 && grid.cells.z == 0;
  require(fewest >= 0 && most <= longest_side && (fewest > 0 || lacks_y_and_z), "-grid",
          fmt::format("give from 1 to {} voxels along x, or along all three axes", longest_side));
  require(grid.jagged >= 1 && grid.jagged <= longest_side, "-jagged", "the factor must be positive");
  const Vec3 ratios = grid.voxel_ratios.value_or(Vec3{1, 1, 1});
  require(is_positive(ratios.x) && is_positive(ratios.y) && is_positive(ratios.z), "-rect_dip",
          "the sides must be positive");
  const Vec3& extent = particle.shape.extent;
  require(particle.shape.cells || (is_finite(extent) && extent.x > 0 && std::min(extent.y, extent.z) >= 0), "-shape",
          "the extent must be positive");
  require(particle.shape.domains >= 1, "-shape", "there must be a domain");
  require(std::ranges::all_of(particle.indices, [](Complex m) { return std::isfinite(std::norm(m)); }), "-m",
          "a refractive index is not finite");
  if (const auto& granules = particle.granules) {
    require(granules->volume_fraction >= 0 && granules->volume_fraction <= pi / 6, "-granul",
            "the volume fraction must be from 0 to pi/6");
    require(is_positive(granules->diameter) && granules->domain >= 1, "-granul",
            "the diameter and the domain must be positive");
  }
}

void check_light_ranges(const LightConfig& light) {
  require(is_positive(light.wavelength), "-lambda", "the wavelength must be positive");
  require(is_positive(light.host_index), "-mhost", "the index must be positive");
  require(!light.direction || (is_finite(*light.direction) && *light.direction != Vec3{}), "-prop",
          "the direction must be finite, and not zero");
  require(is_finite(light.centre.value_or(Vec3{})), "-beam_center", "the position must be finite");
  require(!is_any(light.beam.kind, {BeamKind::gaussian, BeamKind::bessel}) || light.beam.profile != nullptr, "-beam",
          "this kind needs a profile");
  require(light.beam.kind != BeamKind::read || !light.beam.files.empty(), "-beam", "this kind needs a file");
  constexpr double rounding = 1e-9;
  if (const auto& jones = light.jones) {
    require(std::abs(std::norm((*jones)[0]) + std::norm((*jones)[1]) - 1) < rounding, "-polarization",
            "the squared moduli of the two parts must add up to 1");
  }
  const Orientation angles = light.orientation.value_or(Orientation{});
  require(is_finite({angles.alpha, angles.beta, angles.gamma}), "-orient", "the angles must be finite");
  require(!light.orientation || !light.average, "-orient", "give either one orientation or an average");
  if (light.average && !light.average->listed.empty()) {
    double total = 0;
    for (const auto& each : light.average->listed) total += each.weight;
    require(std::abs(total - 1) < rounding, "-orient", "the weights must add up to 1");
  }
  if (const auto& substrate = light.substrate) {
    require(light.gap || is_positive(std::abs(substrate->depth)), "-surf", "the height must be finite, and not zero");
    require(light.gap.value_or(0) == 0 || is_positive(*light.gap), "-substrate", "the gap must not be negative");
    const Complex m = substrate->index.value_or(1);
    require(is_positive(std::abs(m)) && m.real() >= 0 && m.imag() >= 0, "-surf",
            "the refractive index must be finite, not zero, and have no negative part");
  }
}

void check_method_ranges(const Config& config) {
  const SolverConfig& solver = config.solver;
  require(solver.tolerance > 0 && solver.tolerance < 1, "-eps", "the tolerance must lie between 0 and 1");
  require(solver.max_iterations.value_or(1) >= 1, "-maxiter", "the count must be positive");
  require(solver.initial_field != InitialField::read || !solver.initial_files.empty(), "-init_field",
          "read needs a file");
  require(!config.refinement || (*config.refinement > 0 && *config.refinement < 1), "-refine",
          "the tolerance must lie between 0 and 1");
  constexpr int max_threads = 4096;
  const int threads = config.hardware.threads.value_or(1);
  require(threads >= 1 && threads <= max_threads, "-threads", "the count must be from 1 to 4096");
  require(config.hardware.device.value_or(0) >= 0, "-gpu", "the index must not be negative");
  require(config.prognosis_ranks.value_or(1) >= 1, "-prognosis", "the count of ranks must be positive");
}

void check_result_ranges(const Config& config) {
  const WantedResults& wanted = config.wanted;
  constexpr Index max_theta_steps = 1'000'000;
  constexpr int all_multipliers = 31, max_degree = 60;
  const Index steps = wanted.theta_steps.value_or(1);
  require(steps >= 1 && steps <= max_theta_steps, "-ntheta", "the steps must number from 1 to a million");
  require(wanted.phi_multipliers >= 0 && wanted.phi_multipliers <= all_multipliers, "-phi_integr",
          "the bits must be from 1 to 31");
  const AngleGrid& angles = wanted.angles;
  require(!angles.paired || angles.theta.size() == angles.phi.size(), "-scat_grid_inp",
          "pairs need as many values of phi as of theta");
  require(!wanted.grid || wanted.phi_multipliers != 0 || !angles.phi.empty(), "-scat_grid_inp", "phi has no values");
  require(is_positive(wanted.density.value_or(1)), "-density", "the density must be positive");
  if (const std::vector<double>& densities = wanted.densities; !densities.empty()) {
    require(std::ssize(densities) == config.particle.materials() && !wanted.density, "-density",
            fmt::format("give one density, or one for each of the {} materials", config.particle.materials()));
    require(std::ranges::min(densities) >= 0 && is_positive(std::ranges::max(densities)), "-density",
            "no density may be negative, and one must be positive");
  }
  require(wanted.multipoles.value_or(1) >= 1 && wanted.multipoles.value_or(1) <= max_degree, "-multipoles",
          "the degree must be from 1 to 60");
  // The grids of a refinement share whatever degree the first one needed.
  require(wanted.t_matrix_degree >= 0 && (wanted.t_matrix_degree <= max_degree || config.discretisation),
          "-store_tmatrix", "the degree must be from 1 to 60");
  const FieldPoints& field = wanted.near_field;
  require(std::ranges::all_of(field.points, is_finite), "-near_field", "a point is not finite");
  require(field.points.empty() || field.counts == Int3{} || cell_count(field.counts) == double(field.points.size()),
          "-near_field", "the counts along the axes do not fit the number of points");
}

void check_materials(const Config& config, std::vector<std::string>& warnings) {
  const ParticleConfig& particle = config.particle;
  const Index per_domain = particle.anisotropic ? 3 : 1, needed = per_domain * particle.materials(),
              given = std::ssize(particle.indices);
  if (given % per_domain != 0)
    throw Error("-m: with -anisotr each domain needs three refractive indices, but {} were given", given);
  const bool has_tensors = !particle.principal_axes.empty();
  const std::string_view option = has_tensors ? "-eps_tensor" : "-m";
  if (has_tensors && given != needed)
    throw Error("-eps_tensor: the particle has {} domains, but {} tensors were given", needed / 3, given / 3);
  if (!std::ranges::all_of(particle.shape.domain_materials, is_one_material)) {
    exclude(particle.anisotropic, has_tensors ? option : "-anisotr",
            {{true, "a shape whose file names a material for each axis; give -m one index for each material"}});
  }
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
    throw Error("{}: the refractive index is 1, so nothing scatters", option);
  if (particle.has_gain()) {
    warnings.emplace_back(has_tensors ? "-eps_tensor: (eps - eps^H)/2i has a negative eigenvalue, which means gain"
                                      : "-m: a negative imaginary part means gain; absorption has a positive one");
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
  const std::string_view anisotropy = particle.principal_axes.empty() ? "-anisotr" : "-eps_tensor";
  exclude(particle.anisotropic, anisotropy, {{polarizability && polarizability->kind == cldr, "-pol cldr"}});
  const auto& ratios = particle.grid.voxel_ratios;
  exclude(config.formulation.scheme == Scheme::accurate, "-scheme accurate",
          {{polarizability || interaction, "-pol or -int"}});
  if (!ratios) return;
  const PolarizabilityKind kind = polarizability ? polarizability->kind : cldr;
  const InteractionKind coupling = interaction ? interaction->kind : InteractionKind::poi;
  const bool integrated = is_any(coupling, {InteractionKind::igt, InteractionKind::igt_so});
  exclude(true, "-rect_dip",
          {{particle.anisotropic && !discretisation_of(config).lattice,
            fmt::format("{} in the classic scheme", anisotropy)},
           {particle.granules.has_value(), "-granul"},
           {!is_any(kind, {cm, cldr, igt_so}), "a -pol other than cm, cldr and igt_so"},
           {!integrated && coupling != InteractionKind::poi, "an -int other than poi, igt and igt_so"}});
  if (discretisation_of(config).lattice) return;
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
          {{light.direction.has_value(), "-prop or -incidence"},
           {beam != BeamKind::plane, "a -beam other than plane"},
           {light.average || (light.orientation && std::cos(light.orientation->beta * degree) != 1),
            "an -orient that tilts the beam"}});
  exclude(light.average.has_value(), average,
          {{light.direction.has_value(), "-prop or -incidence, since the orientations are relative to the light"},
           {beam == BeamKind::read, "-beam read, whose field belongs to one orientation"},
           {wanted.amplitude && !wanted.mueller && !config.follows_adda,
            "-scat_matr ampl, since amplitudes have no mean over orientations"}});
  exclude(config.refinement.has_value(), "-refine",
          {{beam == BeamKind::read || !config.solver.initial_files.empty(), "fields read from files for one grid"},
           {config.particle.granules.has_value(), "-granul, whose granules are placed on one grid"},
           {config.particle.shape.name == "line", "-shape line, which is one voxel thick on any grid"}});
  exclude(wanted.t_matrix, "-store_tmatrix",
          {{light.substrate.has_value(), "-surf"}, {!config.solver.initial_files.empty(), "-init_field read"}});
  exclude(wanted.multipoles.has_value(), "-multipoles",
          {{light.substrate.has_value(), "a substrate, over which their powers do not add up"},
           {config.particle.periods.has_value(), "a period, with which the far field is a set of orders"}});
  exclude(wanted.derived, "-derived or -density", {{beam != BeamKind::plane, "a -beam other than plane"}});
  exclude(wanted.mie, "-mie",
          {{config.particle.shape.sphere_layers.empty() || config.particle.granules,
            "a particle other than concentric spheres"},
           {config.particle.is_anisotropic(), "-anisotr or -eps_tensor"},
           {beam != BeamKind::plane, "a -beam other than plane"},
           {light.substrate.has_value(), "-surf"}});
  if (!light.substrate) return;
  const double upward = light.direction ? normalized(*light.direction).z : 1;
  exclude(light.gap.has_value(), "-substrate",
          {{config.particle.grid.cells.z > 0, "a -grid of three numbers, since the box must fit the body's height"}});
  exclude(
      true, light.gap ? "-substrate" : "-surf",
      {{light.orientation || light.average, "-orient; -rotate turns a body over a substrate"},
       {wkb, "-init_field wkb"},
       {!is_any(beam, {BeamKind::dipole, BeamKind::read}) && upward == 0, "a -prop or -incidence along the surface"}});
  exclude(light.reflection == ReflectionKind::image, "-int_surf img",
          {{!light.substrate->is_plain(), "-layers or a buried particle, which have many images"}});
  exclude(!light.substrate->index, "-surf with a mirror (inf)",
          {{light.reflection == ReflectionKind::sommerfeld && light.substrate->is_plain(), "-int_surf som"},
           {!is_any(beam, {BeamKind::dipole, BeamKind::read}) && upward > 0,
            "light from below, which is the default: give -prop a negative z, or -incidence more than 90"}});
}

void check_results(const WantedResults& wanted) {
  exclude(!wanted.any_matrix(), "-scat_matr none",
          {{wanted.theta_steps.has_value(), "-ntheta"},
           {wanted.plane.has_value(), "-yz or -scat_plane"},
           {wanted.needs_grid(), "-store_scat_grid or -phi_integr"}});
  exclude(!wanted.mueller, "-scat_matr ampl", {{wanted.phi_multipliers != 0, "-phi_integr"}});
}

void check_expansion(const Config& config) {
  const WantedResults& wanted = config.wanted;
  const auto& rule = config.light.average;
  const bool turns_about_beam =
      rule && rule->listed.empty() && !rule->alignment && rule->alpha.max - rule->alpha.min == 360;
  require(turns_about_beam && config.light.beam.kind == BeamKind::plane, "-expansion or -export",
          "only a plane wave and random orientation, by -orient avg, give a matrix that depends on one angle");
  exclude(!wanted.mueller, "-expansion or -export", {{true, "-scat_matr none or ampl"}});
  exclude(wanted.needs_grid() && !wanted.plane, "-expansion or -export", {{true, "a grid of angles, unless with -yz"}});
  constexpr Index most_steps = 3600;  // the work goes as their square
  require(wanted.theta_steps.value_or(0) <= most_steps, "-expansion or -export", "-ntheta may be at most 3600");
}

}  // namespace

std::vector<std::string> validate(const Config& config) {
  std::vector<std::string> warnings = config.particle.shape.warnings;
  check_particle_ranges(config.particle);
  check_light_ranges(config.light);
  check_method_ranges(config);
  check_result_ranges(config);
  exclude(config.particle.grid.size.has_value(), "-size",
          {{config.particle.grid.equivalent_radius.has_value(), "-eq_rad"}});
  if (config.particle.periods) check_periods(config);
  check_materials(config, warnings);
  check_formulation(config, warnings);
  check_alignment(config);
  check_light(config);
  check_instruments(config);
  if (config.wanted.gradient) check_gradient(config);
  check_results(config.wanted);
  if (config.wanted.expansion) check_expansion(config);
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
