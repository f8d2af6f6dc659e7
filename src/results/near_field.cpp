// The total field is the incident one, that of the voxels, and the substrate's answer to the voxels.
#include "results/near_field.hpp"

#include <numeric>

#include "observables/periodic_answer.hpp"
#include "observables/periodic_sums.hpp"
#include "results/observable.hpp"

namespace aureole {
namespace {

/// All voxels, on every rank.
std::vector<VoxelDipole> gather_sources(Problem& problem, const Solution& solved) {
  const Voxels& voxels = problem.particle.voxels;
  const std::vector<Complex> dipoles = problem.space.read(solved.dipoles());
  Vector field = solved.system().weighted(problem.space.clone(solved.dipoles()), [](Complex alpha, Complex volume_chi) {
    return alpha == 0.0 || volume_chi == 0.0 ? 0 : 1.0 / volume_chi - 1.0 / alpha;  // a voxel's own share
  });
  problem.convolutions.direct_interaction()->apply(solved.dipoles(), field, 1, &field);
  const std::vector<Complex> fields = problem.space.read(field);
  std::vector<VoxelDipole> own(voxels.count);
  voxels.for_each({0, voxels.count}, [&](Index i, const Int3& cell, int) {
    own[i].cell = cell;
    std::copy_n(&dipoles[3 * i], 3, &own[i].dipole.x);
    std::copy_n(&fields[3 * i], 3, &own[i].field.x);
  });
  return problem.context.ranks.all_gather(std::move(own));
}

PointDipoles all_dipoles(const Solution& solved, std::span<const VoxelDipole> sources) {
  const Particle& particle = solved.problem.particle;
  PointDipoles dipoles;
  for (const VoxelDipole& source : sources) {
    dipoles.positions.push_back(particle.voxels.position(source.cell, particle.lattice.sides));
    dipoles.moments.push_back(source.dipole);
  }
  if (const std::optional<Emitter> emitter = solved.light->emitter()) {
    dipoles.positions.push_back(emitter->position);
    dipoles.moments.push_back(emitter->moment);
  }
  return dipoles;
}

/// The root has all of a periodic target's field.
std::vector<NearField> periodic_share(const Solution& solved, std::span<const VoxelDipole> sources,
                                      std::span<const Vec3> points, Threads& threads) {
  const Problem& problem = solved.problem;
  const Particle& particle = problem.particle;
  const PeriodicCell& cell = problem.plan.cell.value();
  const Stack& stack = problem.background->stack();
  std::optional<PeriodicAnswer> answer;
  if (!stack.is_uniform())
    answer.emplace(cell, stack, particle.lattice.k, problem.far_field.sampling, solved.dipoles(), points);
  std::vector<NearField> fields(points.size());
  if (!problem.context.ranks.is_root()) return fields;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (stack.medium_at(points[i].z) != stack.own()) fields[i].place = NearField::in_substrate;
  }
  const SourceLattice from{particle.grid.box, particle.lattice, Precision::fp64,
                           problem.config.hardware.instruction_set};
  set_periodic_field(cell, from, sources, points, fields, threads);
  if (answer) answer->add_to(fields, threads);
  for (std::size_t i = 0; i < points.size(); ++i) fields[i] += solved.light->at(points[i]);
  return fields;
}

/// What this rank adds to the fields: its share of the substrate's answer, and on the root all the rest.
std::vector<NearField> own_share(const Problem& problem, const Solution& solved, std::span<const VoxelDipole> sources,
                                 Threads& threads) {
  const std::vector<Vec3> points = field_points(problem);
  if (problem.plan.cell) return periodic_share(solved, sources, points, threads);
  const Background& background = *problem.background;

  std::vector<NearField> fields(points.size());
  const auto add_answer = [&] {
    if (background.is_uniform()) return;
    background.add_answer(all_dipoles(solved, sources), points, fields, problem.far_field.sampling.kernels,
                          problem.context.ranks, threads);
  };
  if (!problem.context.ranks.is_root()) {
    add_answer();
    return fields;
  }

  add_direct_field(direct_field_setting(problem), sources, points, fields, threads);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (background.stack().medium_at(points[i].z) != background.stack().own())
      fields[i] = {{}, {}, NearField::in_substrate};
  }
  solved.light->add_fields(points, fields, threads);
  for (const NearField& field : fields) {
    if (!std::isfinite(norm2(field.electric))) throw Error("-near_field: a point lies on a dipole");
  }
  add_answer();
  return fields;
}

std::vector<Axis> axes_of(const FieldPoints& where) {
  if (where.counts == Int3{}) return {Axis::counting("point", std::ssize(where.points))};
  std::vector<Axis> axes;
  for (int axis = 3; axis-- > 0;) {
    std::vector<double> coordinates(where.counts[axis]);
    for (Index i = 0; i < where.counts[axis]; ++i)
      coordinates[i] = where.points.front()[axis] + where.step[axis] * double(i);
    axes.push_back(Axis::of({"xyz"[axis]}, "um", std::move(coordinates)));
  }
  return axes;
}

/// Each rank gives its share, and gets the sum.
Dataset near_field_dataset(const std::vector<NearField>& fields, const FieldPoints& where, Communicator& ranks) {
  const std::vector<Axis> at_points = axes_of(where);
  std::vector<Axis> with_components = at_points;
  with_components.push_back(Axis::components());
  Dataset results;
  for (const auto& [name, meaning, member] : {std::tuple{"E", "Electric field", &NearField::electric},
                                              {"H", "Magnetic field, Gaussian", &NearField::magnetic}}) {
    std::vector<double> parts;
    parts.reserve(6 * fields.size());
    for (const NearField& field : fields) {
      const auto* first = reinterpret_cast<const double*>(&(field.*member));
      parts.insert(parts.end(), first, first + 6);
    }
    ranks.sum(parts);
    std::vector<double> squares(fields.size());
    for (std::size_t i = 0; i < squares.size(); ++i)
      squares[i] = std::inner_product(&parts[6 * i], &parts[6 * i] + 6, &parts[6 * i], 0.0);
    results.set({.name = name, .units = "1", .meaning = meaning, .rule = Rule::amplitude, .is_complex = true},
                with_components, std::move(parts));
    results.set({std::string(name) + "2", "1", std::string(meaning) + ", squared", Rule::additive,
                 member == &NearField::electric ? Goal::field : Goal::none},
                at_points, std::move(squares));
  }
  std::vector<double> places(fields.size());
  std::ranges::transform(fields, places.begin(), &NearField::place);
  ranks.sum(places);  // only the root has them
  results.set({"place", "1", "0 outside, 1 inside, 2 at the surface, 3 in the substrate", Rule::per_grid}, at_points,
              std::move(places));
  return results;
}

Dataset describe_points(const Problem& problem) {
  const FieldPoints& where = problem.config.wanted.near_field;
  Dataset results;
  if (where.counts != Int3{}) return results;
  const double* first = &where.points.front().x;
  results.set({"point_position", "um", "Where the field is given", Rule::per_grid},
              {axes_of(where).front(), Axis::components()}, std::vector(first, first + 3 * where.points.size()));
  return results;
}

/// Once a signal comes or the run is cancelled, all ranks throw Cancelled.
Dataset measure_near_field(const Solution& solved) {
  Problem& problem = solved.problem;
  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  Communicator& ranks = problem.context.ranks;
  const std::vector<VoxelDipole> sources = gather_sources(problem, solved);
  Threads threads = problem.context.threads.checking([&] {
    if (problem.is_signalled() || (problem.cancelled != nullptr && *problem.cancelled)) throw Cancelled();
  });
  std::vector<NearField> fields;
  bool finished = true;
  try {
    fields = own_share(problem, solved, sources, threads);
  } catch (const Cancelled&) {
    finished = false;
  }
  if (!ranks.all(finished)) throw Cancelled();
  return near_field_dataset(fields, problem.config.wanted.near_field, ranks);
}

}  // namespace

std::vector<Vec3> field_points(const Problem& problem) {
  std::vector<Vec3> points = problem.config.wanted.near_field.points;
  for (Vec3& point : points) point = 1 / problem.particle.scale.side * point;
  return points;
}

DirectFieldSetting direct_field_setting(const Problem& problem) {
  const Precision precision = problem.config.solver.tolerance < 1e-6 ? Precision::fp64 : Precision::fp32;
  return {.box = problem.particle.grid.box,
          .method = {problem.particle.lattice, precision, problem.config.hardware.instruction_set},
          .is_sparse = problem.plan.direct_product,
          .floor = problem.background->floor(),
          .ranks_on_node = problem.context.ranks.node().size};
}

extern const Observable near_fields{
    .is_wanted = [](const Config& config) { return !config.wanted.near_field.points.empty(); },
    .describe = describe_points,
    .measure = measure_near_field,
    .adjoint = adjoint_of_near_field};

}  // namespace aureole
