// The total field is the incident one, that of the voxels, and the substrate's answer to the voxels.
#include "results/near_field.hpp"

#include "core/memory.hpp"
#include "observables/lattice_field.hpp"
#include "observables/substrate_field.hpp"

namespace aureole {
namespace {

constexpr double near_margin = 8;          // voxels, beyond which a sum over point dipoles is as good
constexpr double wide_margin = 2000;       // beyond which the lattice is never extended
constexpr double cell_cost_in_pairs = 10;  // of the two convolutions, set-up included
constexpr double bytes_per_cell = 600;

/// All voxels, on every rank.
std::vector<Source> gather_sources(Problem& problem, const Solution& solved) {
  const Voxels& voxels = problem.particle.voxels;
  const std::vector<Complex> dipoles = problem.space.read(solved.dipoles());
  Vector field = solved.system().weighted(problem.space.clone(solved.dipoles()), [](Complex alpha, Complex volume_chi) {
    return alpha == 0.0 || volume_chi == 0.0 ? 0 : 1.0 / volume_chi - 1.0 / alpha;  // a voxel's own share
  });
  problem.convolutions.direct_interaction()->apply(solved.dipoles(), field, 1, &field);
  const std::vector<Complex> fields = problem.space.read(field);
  std::vector<CVec3> all(3 * voxels.total);
  voxels.for_each({0, voxels.count}, [&](Index i, const Int3& cell, int) {
    CVec3* row = &all[3 * (voxels.first + i)];
    row[0] = to_complex(to_real(cell));
    for (int c = 0; c < 3; ++c) std::tie(row[1][c], row[2][c]) = std::tie(dipoles[3 * i + c], fields[3 * i + c]);
  });
  problem.context.ranks.sum(std::span(&all.front().x, 3 * all.size()));
  std::vector<Source> sources;
  sources.reserve(voxels.total);
  for (std::size_t i = 0; i < all.size(); i += 3)
    sources.push_back(
        {{Index(all[i].x.real()), Index(all[i].y.real()), Index(all[i].z.real())}, all[i + 1], all[i + 2]});
  return sources;
}

/// The voxels' direct field: on the lattice near the particle, or wherever that is cheaper, and else as a plain sum.
class DirectField {
 public:
  DirectField(const Problem& problem, std::span<const Source> sources, std::span<const Vec3> points)
      : particle_(problem.particle), sources_(sources), middle_(0.5 * to_real(particle_.grid.box - Int3{1, 1, 1})) {
    if (problem.plan.direct_product) return;
    std::optional<Region> near, wide;
    double distant = 0;
    for (const Vec3& r : points) {
      const Vec3 point = in_cells(r);
      const double gap = gap_to_box(point);
      const auto include = [&](std::optional<Region>& region) {
        region = Region::around(point).joined(region.value_or(Region::around(point)));
      };
      if (gap < near_margin) include(near);
      if (gap < wide_margin) include(wide);
      if (gap >= near_margin) ++distant;
    }
    const auto cells = [&](const Region& region) { return cell_count(region.joined({{}, particle_.grid.box}).size()); };
    const double room = memory_limit(1).bytes / bytes_per_cell;
    const bool widens =
        wide && cell_cost_in_pairs * cells(*wide) < distant * double(sources.size()) && cells(*wide) < room / 2;
    const std::optional<Region>& region = widens ? wide : near;
    if (!region) return;
    if (cells(*region) > room) throw OutOfMemory("-near_field: there is too little memory to extend the lattice");
    margin_ = widens ? wide_margin : near_margin;
    const Precision precision = problem.config.solver.tolerance < 1e-6 ? Precision::fp64 : Precision::fp32;
    on_lattice_.emplace(sources, particle_.grid.box, *region,
                        LatticeField::Method{particle_.lattice, precision, problem.config.hardware.instruction_set},
                        problem.context.threads);
  }

  NearField at(const Vec3& r) const {
    const Vec3 point = in_cells(r);
    if (on_lattice_ && gap_to_box(point) < margin_) return on_lattice_->at(point);
    const double k = particle_.lattice.k;
    NearField sum;
    for (const Source& source : sources_) {
      const Vec3 offset = elementwise(point - to_real(source.cell), particle_.lattice.sides);
      const auto f = spherical_wave_derivatives<3>(k, length(offset));
      sum += {point_factors(f, k, 0).at(offset) * source.dipole, Complex{0, -k} * f[1] * cross(offset, source.dipole)};
    }
    return sum;
  }

 private:
  Vec3 in_cells(const Vec3& r) const {
    const Vec3& sides = particle_.lattice.sides;
    return middle_ + Vec3{r.x / sides.x, r.y / sides.y, r.z / sides.z};
  }
  double gap_to_box(const Vec3& point) const {
    const Vec3 offset = point - middle_;
    return std::max({std::abs(offset.x) - middle_.x, std::abs(offset.y) - middle_.y, std::abs(offset.z) - middle_.z});
  }

  const Particle& particle_;
  std::span<const Source> sources_;
  Vec3 middle_;
  double margin_ = 0;
  std::optional<LatticeField> on_lattice_;
};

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

}  // namespace

std::vector<NearField> near_fields(Problem& problem, const Solution& solved) {
  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  const std::vector<Source> sources = gather_sources(problem, solved);
  std::vector<Vec3> points = problem.config.wanted.near_field.points;
  for (Vec3& point : points) point = 1 / problem.particle.scale.side * point;
  const auto& substrate = problem.plan.substrate;
  const auto is_below = [&](const Vec3& r) { return substrate && r.z + substrate->depth < 0; };

  const std::vector<NearField> answer =
      substrate ? substrate_field(dipoles_over_substrate(problem, solved.frame, sources), points,
                                  problem.far_field.sampling.kernels, problem.context)
                : std::vector<NearField>{};
  if (!problem.context.job.is_root()) return {};

  const DirectField direct(problem, sources, points);
  const auto above = incident_near_field(problem, solved, false), below = incident_near_field(problem, solved, true);
  std::vector<NearField> fields(points.size(), {{}, {}, NearField::in_substrate});
  problem.context.threads.for_ranges(std::ssize(points), 64, [&](Range part) {
    for (Index i = part.begin; i < part.end; ++i) {
      if (!is_below(points[i])) fields[i] = direct.at(points[i]);
      fields[i] += (is_below(points[i]) ? below : above)(points[i]);
      if (substrate) fields[i] += answer[i];
      if (!std::isfinite(norm2(fields[i].electric))) throw Error("-near_field: a point lies on a dipole");
    }
  });
  return fields;
}

}  // namespace aureole
