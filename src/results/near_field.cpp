// The total field is the incident one, that of the voxels, and the substrate's answer to the voxels.
#include "results/near_field.hpp"

#include "observables/direct_field.hpp"
#include "observables/substrate_field.hpp"

namespace aureole {
namespace {

/// All voxels, on every rank.
std::vector<Source> gather_sources(Problem& problem, const Solution& solved) {
  const Voxels& voxels = problem.particle.voxels;
  const std::vector<Complex> dipoles = problem.space.read(solved.dipoles());
  Vector field = solved.system().weighted(problem.space.clone(solved.dipoles()), [](Complex alpha, Complex volume_chi) {
    return alpha == 0.0 || volume_chi == 0.0 ? 0 : 1.0 / volume_chi - 1.0 / alpha;  // a voxel's own share
  });
  problem.convolutions.direct_interaction()->apply(solved.dipoles(), field, 1, &field);
  const std::vector<Complex> fields = problem.space.read(field);
  std::vector<Source> own(voxels.count);
  voxels.for_each({0, voxels.count}, [&](Index i, const Int3& cell, int) {
    own[i].cell = cell;
    std::copy_n(&dipoles[3 * i], 3, &own[i].dipole.x);
    std::copy_n(&fields[3 * i], 3, &own[i].field.x);
  });
  return problem.context.ranks.all_gather(std::move(own));
}

/// On one side of the substrate, if there is one. A dipole source's field has no part below, and no reflection, here.
std::function<NearField(const Vec3&)> incident_near_field(const Problem& problem, const Solution& solved, bool below) {
  const double k = problem.particle.lattice.k, step = difference_step(k);
  const bool is_plane = problem.config.light.beam.kind == BeamKind::plane;
  if (is_plane || below) {
    return [k, waves = is_plane ? plane_waves(problem, solved.frame, solved.polarization, below)
                                : std::vector<PlaneWave>{}](const Vec3& r) {
      NearField sum;
      for (const PlaneWave& wave : waves) sum += field_of(wave, k, r);
      return sum;
    };
  }
  return [k, step, electric = incident_field(problem, solved.frame, solved.polarization)](const Vec3& r) {
    const auto difference = [&](int axis) {
      Vec3 shift;
      shift[axis] = step;
      return electric(r + shift) - electric(r - shift);
    };
    return NearField{electric(r), Complex{0, -0.5 / (step * k)} * curl(difference)};
  };
}

DipolesOverSubstrate dipoles_over_substrate(const Problem& problem, const Frame& frame,
                                            std::span<const Source> sources) {
  const Particle& particle = problem.particle;
  DipolesOverSubstrate dipoles{{}, {}, problem.plan.substrate.value(), particle.lattice.k};
  for (const Source& source : sources) {
    dipoles.positions.push_back(particle.voxels.position(source.cell, particle.lattice.sides));
    dipoles.moments.push_back(source.dipole);
  }
  if (problem.config.light.beam.kind == BeamKind::dipole) {
    dipoles.positions.push_back(frame.centre);
    dipoles.moments.push_back(dipole_moment(problem, frame));
  }
  return dipoles;
}

/// What this rank adds to the fields: its share of the substrate's answer, and on the root all the rest.
std::vector<NearField> own_share(const Problem& problem, const Solution& solved, std::span<const Source> sources,
                                 Threads& threads) {
  const Particle& particle = problem.particle;
  std::vector<Vec3> points = problem.config.wanted.near_field.points;
  for (Vec3& point : points) point = 1 / particle.scale.side * point;
  const auto& substrate = problem.plan.substrate;
  const auto is_below = [&](const Vec3& r) { return substrate && r.z + substrate->depth < 0; };

  std::vector<NearField> fields(points.size());
  if (substrate) {
    add_substrate_field(dipoles_over_substrate(problem, solved.frame, sources), points, fields,
                        problem.far_field.sampling.kernels, problem.context.ranks, threads);
  }
  if (!problem.context.ranks.is_root()) return fields;

  const Precision precision = problem.config.solver.tolerance < 1e-6 ? Precision::fp64 : Precision::fp32;
  add_direct_field({.box = particle.grid.box,
                    .method = {particle.lattice, precision, problem.config.hardware.instruction_set},
                    .is_sparse = problem.plan.direct_product,
                    .floor = substrate ? -substrate->depth : -std::numeric_limits<double>::infinity()},
                   sources, points, fields, threads);
  const auto above = incident_near_field(problem, solved, false), below = incident_near_field(problem, solved, true);
  threads.for_ranges(std::ssize(points), 256, [&](Range part) {
    for (Index i = part.begin; i < part.end; ++i) {
      if (is_below(points[i])) fields[i].place = NearField::in_substrate;
      fields[i] += (is_below(points[i]) ? below : above)(points[i]);
      if (!std::isfinite(norm2(fields[i].electric))) throw Error("-near_field: a point lies on a dipole");
    }
  });
  return fields;
}

void sum_over_ranks(std::vector<NearField>& fields, Communicator& ranks) {
  std::vector<CVec3> parts(fields.size());
  for (const auto member : {&NearField::electric, &NearField::magnetic}) {
    std::ranges::transform(fields, parts.begin(), member);
    ranks.sum(std::span(&parts.front().x, 3 * parts.size()));
    for (std::size_t i = 0; i < parts.size(); ++i) fields[i].*member = parts[i];
  }
}

}  // namespace

std::vector<NearField> near_fields(Problem& problem, const Solution& solved,
                                   const std::function<bool()>& is_signalled) {
  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  Communicator& ranks = problem.context.ranks;
  const std::vector<Source> sources = gather_sources(problem, solved);
  Threads threads = problem.context.threads.checking([&] {
    if (is_signalled() || (problem.cancelled != nullptr && *problem.cancelled)) throw Cancelled();
  });
  std::vector<NearField> fields;
  bool finished = true;
  try {
    fields = own_share(problem, solved, sources, threads);
  } catch (const Cancelled&) {
    finished = false;
  }
  if (!ranks.all(finished)) throw Cancelled();
  if (problem.plan.substrate && ranks.size() > 1) sum_over_ranks(fields, ranks);
  if (!ranks.is_root()) return {};
  return fields;
}

}  // namespace aureole
