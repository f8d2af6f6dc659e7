// The force and the torque of the light, from the forces on the voxels.
#include "results/radiation_force.hpp"

#include "observables/forces.hpp"
#include "results/cross_sections.hpp"
#include "results/laboratory.hpp"
#include "system/beam_source.hpp"

namespace aureole {
namespace {

/// The field of the light and of all other voxels, as point dipoles. The forces are theirs, and the torques that the
/// voxels exert on each other cancel only if the field is too.
Vector field_of_points(const Solution& solution, bool keeps_table) {
  Problem& problem = solution.problem;
  if (problem.plan.interaction.kind == InteractionKind::poi) return solution.exciting_field();
  Vector field = solution.light->field();
  problem.convolutions.point_interaction(keeps_table)->apply(solution.dipoles(), field, 1, &field);
  return field;
}

/// About the box's centre: the moments of the forces, and Re(conj(P) x E)/2 with the field of radiation reaction in E.
Vec3 total_torque(const Solution& solution, std::span<const Vec3> forces, bool keeps_table) {
  Problem& problem = solution.problem;
  const Particle& particle = problem.particle;
  const Complex reaction{0, 2 * cube(particle.lattice.k) / 3};
  const std::vector<Complex> p = problem.space.read(solution.dipoles());
  const std::vector<Complex> e = problem.space.read(
      problem.space.clone(field_of_points(solution, keeps_table) + reaction * solution.dipoles(), Precision::fp64));
  Vec3 torque;
  particle.voxels.for_each({0, particle.voxels.count}, [&](Index i, const Int3& cell, int) {
    const CVec3 spin = cross(CVec3{std::conj(p[3 * i]), std::conj(p[3 * i + 1]), std::conj(p[3 * i + 2])},
                             CVec3{e[3 * i], e[3 * i + 1], e[3 * i + 2]});
    torque = torque + cross(particle.voxels.position(cell, particle.lattice.sides), forces[i]) +
             0.5 * Vec3{spin.x.real(), spin.y.real(), spin.z.real()};
  });
  problem.context.ranks.sum(std::span(&torque.x, 3));
  return torque;
}

Dataset measure_forces(const Solution& solution) {
  Problem& problem = solution.problem;
  const WantedResults& wanted = problem.config.wanted;
  // Up to four more tables in full precision, which many solves share if they fit.
  constexpr double bytes_per_cell = 4 * 3 * sizeof(Sym3);
  const bool keeps = bytes_per_cell * cell_count(problem.particle.grid.box) < problem.spare_bytes / 4;
  const Forces forces = radiation_forces(
      problem.space, [&](int axis) { return problem.convolutions.gradient(axis, keeps); }, solution.dipoles(),
      [&](int axis) { return solution.light->gradient(axis); }, wanted.forces || wanted.torque);
  const double side = problem.particle.scale.side, area = square(side) / incident_flux(problem);
  const LaboratoryView view(solution);
  const auto as_area = [&, axes = problem.background->axes(problem.plan.laboratory)](const Vec3& own) {
    const Vec3 f = view.components(own);
    return 8 * pi * area * Vec3{dot(f, axes[0]), dot(f, axes[1]), dot(f, axes[2])};
  };
  Dataset results = pressure_dataset(as_area(forces.incident), -as_area(forces.scattered));
  // Light carries the momentum n / c for each unit of energy.
  constexpr double piconewtons_per_milliwatt = 1e9 / 299'792'458;
  const LightConfig& light = problem.config.light;
  const double in_piconewtons =
      light.power ? 8 * pi * area * piconewtons_per_milliwatt * light.host_index * *light.power / beam_area(problem)
                  : 0;
  if (light.power) {
    results.set({"force", "pN", "Force, along the laboratory's axes", Rule::additive, Goal::local},
                in_piconewtons * view.components(forces.incident + forces.scattered));
  }
  if (wanted.torque) {
    const Vec3 own = total_torque(solution, forces.by_voxel, keeps);
    results.merge(torque_dataset(as_area(problem.particle.lattice.k * own)));
    if (light.power) {
      results.set({"torque", "pN um", "Torque about the centre, along the laboratory's axes"},
                  in_piconewtons * side * view.components(own));
    }
  }
  if (wanted.forces) {
    std::vector<double> values;
    values.reserve(3 * forces.by_voxel.size());
    for (const Vec3& force : forces.by_voxel)
      values.insert(values.end(), {area * force.x, area * force.y, area * force.z});
    results.set({"RadForce", "um^2", "Force on each voxel, in the particle's frame"},
                {Axis::voxels(problem.particle.voxels.count), Axis::components()}, std::move(values));
  }
  return results;
}

void derive_pressure(const Config& /*config*/, Dataset& results, const std::string& ending) {
  results.set({"Cpr" + ending, "um^2", "Radiation-pressure cross section", Rule::ratio, Goal::local},
              results.vector("Cext.a" + ending) - results.vector("Crecoil" + ending));
  derive_efficiency(results, "pr", ending);
}

/// For a plane wave, the whole force follows from Cext and the far field. Aligned particles have their torque so too.
bool is_pressure_of_plane_wave(const Config& config) {
  if (config.is_aligned()) return true;
  return !config.wanted.torque && !config.wanted.forces && !config.light.power &&
         config.light.beam.kind == BeamKind::plane;
}

}  // namespace

Dataset pressure_dataset(const Vec3& incident, const Vec3& scattered) {
  Dataset results;
  results.set({"Cext.a", "um^2", "8 pi times the force of the incident field", Rule::additive, Goal::none, false},
              incident);
  results.set({"Crecoil", "um^2", "-8 pi times the force of the scattered field", Rule::additive, Goal::none, false},
              scattered);
  return results;
}

Dataset torque_dataset(const Vec3& torque) {
  Dataset results;
  for (int axis = 0; axis < 3; ++axis)
    results.set({std::string("Ctrq.") + "XYa"[axis], "um^2", "8 pi k times a component of the torque"}, torque[axis]);
  return results;
}

extern const Observable radiation_pressure{
    .is_wanted = [](const Config& config) { return config.wanted.pressure && is_pressure_of_plane_wave(config); },
    .measure = measure_forces,
    .derive = derive_pressure,
    .is_sampled_from_far_field = true};

extern const Observable torque_and_voxel_forces{
    .is_wanted =
        [](const Config& config) { return config.wanted.needs_forces() && !is_pressure_of_plane_wave(config); },
    .measure = measure_forces,
    .derive = derive_pressure};

}  // namespace aureole
