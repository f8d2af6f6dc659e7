#include "jobs/fixed_orientation.hpp"

#include "jobs/solve_checkpointer.hpp"
#include "jobs/t_matrix.hpp"
#include "observables/forces.hpp"
#include "results/angular_tables.hpp"
#include "results/cross_sections.hpp"
#include "results/near_field.hpp"

namespace aureole {
namespace {

void report_vector(Problem& problem, const Vector& x, double scale, VoxelQuantity quantity, Polarization polarization,
                   Observer& observer) {
  const PhaseTimer::Scope scope(problem.context.timer, Phase::output);
  std::vector<Complex> values = problem.space.read(x);
  for (Complex& value : values) value *= scale;
  observer.voxel_values(quantity, polarization, {reinterpret_cast<const double*>(values.data()), 2 * values.size()});
}

/// About the box's centre: the moments of the forces, and Re(conj(P) x E)/2 with the field of radiation reaction in E.
Vec3 total_torque(Problem& problem, const Solution& solved, std::span<const Vec3> forces) {
  const Particle& particle = problem.particle;
  const Complex reaction{0, 2 * cube(particle.lattice.k) / 3};
  const std::vector<Complex> p = problem.space.read(solved.dipoles());
  const std::vector<Complex> e =
      problem.space.read(problem.space.clone(solved.exciting_field() + reaction * solved.dipoles(), Precision::fp64));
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

void add_forces(Problem& problem, const Solution& solved, CrossSections& sections, Observer& observer) {
  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  const WantedResults& wanted = problem.config.wanted;
  const Frame& frame = solved.frame;
  const double k = problem.particle.lattice.k;
  const auto incident_gradient = [&](int axis) {
    Space& space = problem.space;
    if (problem.config.light.beam.kind == BeamKind::plane)
      return space.clone(Complex{0, k * frame.direction[axis]} * solved.light.field(), Precision::fp64);
    const auto moved = [&](double shift) {
      Frame shifted = frame;
      shifted.centre[axis] += shift;
      return IncidentField(problem, shifted, solved.polarization).field();
    };
    const double step = difference_step(k);
    return space.clone(0.5 / step * (moved(-step) - moved(step)), Precision::fp64);
  };
  Forces forces = radiation_forces(
      problem.space, [&](const ConvolutionSpec& spec) { return problem.convolutions.make(spec); },
      problem.particle.lattice, solved.dipoles(), incident_gradient, wanted.forces || wanted.torque);
  const double area = square(problem.particle.scale.side);
  const auto in_beam_basis = [&](const Vec3& f) {
    return 8 * pi * area * Vec3{dot(f, frame.e_x), dot(f, frame.e_y), dot(f, frame.direction)};
  };
  sections.pressure = {in_beam_basis(forces.incident), -in_beam_basis(forces.scattered)};
  if (wanted.torque) {
    const Vec3 torque = in_beam_basis(k * total_torque(problem, solved, forces.by_voxel));
    sections.derived.insert(sections.derived.end(), {{"Ctrq.X", torque.x}, {"Ctrq.Y", torque.y}, {"Ctrq.a", torque.z}});
  }
  if (!wanted.forces) return;
  const PhaseTimer::Scope output(problem.context.timer, Phase::output);
  for (Vec3& force : forces.by_voxel) force = area * force;
  observer.voxel_values(VoxelQuantity::forces, solved.polarization,
                        {reinterpret_cast<const double*>(forces.by_voxel.data()), 3 * forces.by_voxel.size()});
}

}  // namespace

Result run_fixed_orientation(Problem& problem, Observer& observer, CheckpointStore& checkpoints) {
  SolveCheckpointer checkpointer(problem, observer, checkpoints);
  const WantedResults& wanted = problem.config.wanted;
  const double volume = cube(problem.particle.scale.side);
  Result result;
  AngularTables tables(problem);
  for (const Polarization polarization : problem.plan.polarizations) {
    Solution solution(problem, problem.plan.frame, polarization);
    std::vector<CVec3> polarizabilities = solution.system().response.by_domain();
    polarizabilities.resize(problem.particle.listed_indices().size());
    for (CVec3& alpha : polarizabilities) alpha = volume * alpha;
    observer.solving(polarization, polarizabilities);
    if (wanted.incident_field)
      report_vector(problem, solution.light.field(), 1, VoxelQuantity::incident_field, polarization, observer);
    const SolveReport report = checkpointer.solve(solution);
    observer.solved(report);
    result.solves.absorb(report);

    CrossSections sections = basic_cross_sections(problem, solution);
    sections.unabsorbed = unabsorbed(problem, solution, sections);
    sections.solve = report;
    if (wanted.needs_sphere())
      std::ranges::move(integrate_scattering(problem, solution, sections), std::back_inserter(result.quadratures));
    if (wanted.needs_forces()) add_forces(problem, solution, sections, observer);
    if (wanted.derived) {
      const CVec3 backward =
          problem.far_field.amplitudes(solution.dipoles(), std::array{-solution.frame.direction}).front();
      add_derived_quantities(
          problem, 4 * pi * square(problem.particle.scale.side / problem.far_field.k) * norm2(backward), sections);
    }
    result.cross_sections.push_back({suffix(polarization), sections});
    observer.cross_sections(result.cross_sections.back());
    if (wanted.internal_field)
      report_vector(problem, solution.internal_field(), 1, VoxelQuantity::internal_field, polarization, observer);
    if (wanted.dipoles)
      report_vector(problem, solution.dipoles(), volume, VoxelQuantity::dipoles, polarization, observer);
    if (!wanted.near_field.points.empty()) {
      const auto fields = [&](const auto& is_signalled) { return near_fields(problem, solution, is_signalled); };
      observer.near_field(polarization, checkpointer.unless_stopped(fields));
    }
    tables.observe(solution);
  }
  result.tables = tables.finish();
  if (wanted.t_matrix) {
    const WaveBasis modes(problem);
    const TMatrix modal(problem, modes, false, observer, checkpoints);
    result.t_matrix = modal.t_matrix();
    result.solves.absorb(modal.solves());
  }
  return result;
}

}  // namespace aureole
