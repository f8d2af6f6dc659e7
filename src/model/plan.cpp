#include "model/plan.hpp"

#include "matvec/direct_product.hpp"
#include "model/instruments.hpp"
#include "model/layers.hpp"
#include "model/periodic_plan.hpp"
#include "model/polarimetry.hpp"

namespace aureole {
namespace {

void resolve_formulation(const Config& config, Plan& plan) {
  const double side = plan.particle.scale.side;
  const PolarizabilityKind usual =
      config.particle.grid.voxel_ratios ? PolarizabilityKind::cldr : PolarizabilityKind::ldr;
  plan.polarizability = config.formulation.polarizability.value_or(PolarizabilityModel{usual});
  plan.polarizability.gaussian_width /= side;
  // One matrix must serve all directions.
  if (!config.formulation.polarizability &&
      (config.wanted.t_matrix || (config.light.average && config.light.average->automatic)))
    plan.polarizability.average_direction = true;
  if (config.light.average && config.light.average->listed.empty()) plan.polarizability.average_polarization = true;
  plan.interaction = config.formulation.interaction.value_or(InteractionModel{});
  plan.interaction.gaussian_width /= side;
  if (plan.particle.discretisation.band_limited) {
    plan.polarizability.kind = PolarizabilityKind::fcd;
    plan.interaction.kind = InteractionKind::band_limited;
  } else if (plan.particle.discretisation.lattice) {
    plan.polarizability.kind = PolarizabilityKind::lattice;
    plan.interaction.kind = InteractionKind::lattice;
  }
  if (plan.interaction.tolerance == 0) plan.interaction.tolerance = config.solver.tolerance;
  if (config.wanted.t_matrix && plan.polarizability.depends_on_direction())
    throw Error(
        "-store_tmatrix needs a polarizability that does not depend on the direction, such as -pol ldr avgdir, fcd or "
        "igt_so");
  if (config.is_aligned() && plan.polarizability.depends_on_direction())
    throw Error("-orient horizontal or spin needs a -pol that does not depend on the direction, such as fcd or igt_so");
  const bool filtered = plan.polarizability.kind == PolarizabilityKind::fcd ||
                        plan.interaction.kind == InteractionKind::fcd ||
                        plan.interaction.kind == InteractionKind::band_limited ||
                        (plan.particle.discretisation.lattice && !plan.particle.lattice.is_cubic());
  if (filtered && plan.particle.voxels_per_wavelength() <= 2)
    throw Error(
        "-pol fcd, -int fcd, -int band, -boundary filtered and the accurate scheme with -rect_dip need more than 2 "
        "voxels per wavelength");
}

void resolve_light(const LightConfig& light, Plan& plan) {
  const Particle& particle = plan.particle;
  const Vec3 centre = (1 / particle.scale.side) * beam_centre(light);
  plan.laboratory = laboratory_frame(light.direction.value_or(Vec3{0, 0, 1}), centre);
  plan.frame = in_particle_frame(plan.laboratory, light.orientation.value_or(Orientation{}));
  if (!light.substrate) return;
  const double depth =
      light.gap ? double(particle.grid.cells().z) * particle.grid.sides.z / 2 + *light.gap / particle.scale.side
                : light.substrate->depth / particle.scale.side;
  plan.substrate = place_substrate(light, particle, depth);
}

Symmetry problem_symmetry(const Config& config, const Plan& plan) {
  if (config.particle.symmetry == SymmetryUse::enforce && !config.light.average) return {};
  const BeamKind beam = config.light.beam.kind;
  if (config.particle.symmetry == SymmetryUse::ignore || beam == BeamKind::bessel || beam == BeamKind::read ||
      config.particle.granules || config.light.average) {
    return Symmetry::none();
  }
  // The points of a sweep must have the same tables, whether their cells are given a surface or not.
  if (config.particle.shape.was_cells) return Symmetry::none();
  Symmetry symmetry = plan.particle.grid.symmetry;
  symmetry.break_along(plan.frame.direction);
  symmetry.break_along(plan.particle.scale.side * plan.frame.centre);
  if (plan.substrate) symmetry.mirror_z = false;
  if (!config.light.scan.points.empty()) symmetry.quarter_turn = false;
  if (const auto& lens = config.wanted.lens) symmetry.break_along({lens->axis.x, lens->axis.y, 0});
  // A lens or an image stays upright, while the light may come from the side of a tilted particle.
  if (config.wanted.lens || config.wanted.image.kind) symmetry.break_along(plan.frame.up);
  if (beam == BeamKind::focus && config.light.beam.pupil.polarization == Pupil::circular)
    symmetry.mirror_x = symmetry.mirror_y = false;
  return symmetry;
}

/// Over 180 degrees. ADDA's follow the box. Ours are whole degrees, halved until four fall on each lobe of the pattern.
Index default_theta_steps(const Config& config, const Particle& particle) {
  const Int3 box = particle.grid.cells();
  if (config.formulation.scheme == Scheme::classic) {
    if (cell_count(box) < 1e3) return 90;
    if (cell_count(box) < 1e4) return 180;
    return cell_count(box) < 1e5 ? 360 : 720;
  }
  const Vec3 sides = elementwise(to_real(box), particle.lattice.sides);
  const double lobes = particle.lattice.k * std::max({sides.x, sides.y, sides.z}) / 2;
  constexpr Index most_steps = 180 << 7;  // for a few voxels very far apart
  Index steps = 180;
  while (double(steps) < 4 * lobes && steps < most_steps) steps *= 2;
  return steps;
}

void resolve_angles(const Config& config, Plan& plan) {
  const WantedResults& wanted = config.wanted;
  plan.plane = wanted.plane;
  if (!plan.plane && !wanted.needs_grid())
    plan.plane = plan.substrate ? ScatteringPlane::through_z : ScatteringPlane::yz;
  if (!(config.light.average ? wanted.mueller : wanted.any_matrix())) plan.plane.reset();
  if (config.is_aligned()) plan.plane.reset();                    // their phase matrix covers the sphere
  if (plan.cell && !wanted.names_matrices()) plan.plane.reset();  // they would be those of one cell
  if (const BeamKind beam = config.light.beam.kind; beam == BeamKind::condenser || beam == BeamKind::electron)
    plan.plane.reset();
  if (!plan.plane) return;
  if (config.particle.symmetry == SymmetryUse::enforce && plan.plane == ScatteringPlane::through_z &&
      length(cross(plan.laboratory.direction, plan.laboratory.up)) > 1e-15) {
    throw Error("-sym enf cannot be used with -scat_plane or -surf unless -prop is along z");
  }
  plan.theta_steps = wanted.theta_steps.value_or(default_theta_steps(config, plan.particle));
  const bool half = config.light.average || half_plane_suffices(plan.frame, *plan.plane, plan.symmetry);
  plan.theta_rows = half ? plan.theta_steps + 1 : 2 * plan.theta_steps;
}

}  // namespace

Plan make_plan(const Config& config, Particle particle) {
  Plan plan;
  plan.particle = std::move(particle);
  resolve_formulation(config, plan);
  resolve_light(config.light, plan);
  plan.symmetry = problem_symmetry(config, plan);
  if (!plan.particle.is_reciprocal()) plan.symmetric_matrix = false;
  if (config.particle.periods) resolve_cell(config, plan);
  plan.polarizations = {Polarization::y};
  if (!plan.symmetry.quarter_turn || config.wanted.needs_grid()) plan.polarizations.push_back(Polarization::x);
  for (const auto& [option, files] :
       {std::pair{"-beam", &config.light.beam.files}, {"-init_field", &config.solver.initial_files}}) {
    if (!files->empty() && files->size() < plan.polarizations.size()) {
      throw Error("{} read: both polarizations are solved for, so a second file is needed after {}", option,
                  files->front());
    }
  }
  if (config.light.beam.kind == BeamKind::electron && !config.light.average) plan.polarizations.resize(1);
  if (config.wanted.polarimetry && config.wanted.polarimetry->polarizations == 1) plan.polarizations.resize(1);
  if (config.light.jones) plan.polarizations.push_back(Polarization::given);
  resolve_angles(config, plan);
  // A direct product has the continuum's tensor, which needs cubic voxels to go with the lattice's self-term.
  plan.direct_product = !plan.cell && (!plan.particle.discretisation.lattice || plan.particle.lattice.is_cubic()) &&
                        prefers_direct_product(double(plan.particle.voxels.total), plan.particle.grid.box);
  return plan;
}

}  // namespace aureole
