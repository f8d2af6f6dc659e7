#include "jobs/wave_basis.hpp"

#include <map>

#include "observables/great_circles.hpp"

namespace aureole {
namespace {

/// By squaring. Unlike std::pow it keeps a mirror's signs to the last bit.
Complex whole_power(Complex z, int exponent) {
  Complex power = 1;
  for (; exponent > 0; exponent /= 2, z *= z) {
    if (exponent % 2 == 1) power *= z;
  }
  return power;
}

int highest_degree(const Problem& problem) {
  const double x = problem.far_field.k * circumradius(problem.far_field.sampling);
  return std::max(problem.config.wanted.t_matrix_degree,
                  band_limit(x, 1 - std::log10(problem.plan.solver.tolerance)) + 1);
}

/// The sums over m of the squared waves are (2l + 1) j_l^2 and (l + 1) j_(l-1)^2 + l j_(l+1)^2, and over all modes 2.
/// A voxel counts by its polarizability, as it does in the right side: the halo of a filtered boundary hardly at all.
std::vector<double> plane_wave_shares(const Problem& problem, const WaveSites& sites, int top) {
  const std::vector<Sym3> strengths =
      VoxelPolarizability(problem.plan, problem.plan.frame, Polarization::y, Damping::forward)
          .blocks([](Complex alpha, Complex) { return std::abs(alpha); }, &problem.context.threads);
  constexpr double least_strength = 1e-100;  // for a particle that is all void
  std::vector<double> weights(sites.polar.size());
  const Voxels& voxels = problem.particle.voxels;
  voxels.for_each({0, voxels.count}, [&](Index i, const Int3&, int material) {
    const Sym3& own = strengths[material];
    weights[sites.of_voxel[i].circle / 2] += least_strength + std::abs(own[0] + own[1] + own[2]);
  });
  std::vector<double> shares(2 * (top + 1));
  for (std::size_t c = 0; c < weights.size(); ++c) {
    const double* const j = &sites.bessel[c * (top + 2)];
    for (int l = 1; l <= top; ++l) {
      shares[2 * l] += weights[c] * ((l + 1) * square(j[l - 1]) + l * square(j[l + 1]));
      shares[2 * l + 1] += weights[c] * (2 * l + 1) * square(j[l]);
    }
  }
  problem.context.ranks.sum(shares);
  const double whole = 2 * problem.context.ranks.total(std::ranges::fold_left(weights, 0.0, std::plus{}));
  for (double& share : shares) share /= whole;
  return shares;
}

int needed_degree(std::span<const double> shares, double tolerance) {
  int degree = int(shares.size() / 2) - 1;
  for (double tail = 0; degree > 1 && (tail += shares[2 * degree] + shares[2 * degree + 1]) < square(tolerance) / 2;)
    --degree;
  return degree;
}

}  // namespace

WaveSites::WaveSites(const Problem& problem, int top) {
  const Voxels& voxels = problem.particle.voxels;
  std::map<std::pair<Index, Index>, std::int32_t> columns;
  std::map<std::pair<double, double>, std::int32_t> circles;
  std::vector<double> distances;
  of_voxel.reserve(voxels.count);
  voxels.for_each({0, voxels.count}, [&](Index, const Int3& cell, int) {
    const Vec3 r = voxels.position(cell, problem.particle.lattice.sides);
    const double rho = std::sqrt(square(r.x) + square(r.y)), height = std::abs(r.z);
    const auto [column, is_new_column] = columns.try_emplace({cell.y, cell.x}, std::int32_t(columns.size()));
    if (is_new_column) azimuths.push_back(rho > 0 ? Complex{r.x, r.y} / rho : 1);
    const auto [circle, is_new_circle] = circles.try_emplace({height, rho}, std::int32_t(circles.size()));
    if (is_new_circle) {
      const double distance = distances.emplace_back(length(r));
      polar.push_back(distance > 0 ? Complex{height, rho} / distance : 1);
    }
    of_voxel.push_back({2 * circle->second + (r.z < 0 ? 1 : 0), column->second});
  });
  bessel.resize(distances.size() * (top + 2));
  problem.context.threads.for_ranges(std::ssize(distances), 256, [&](Range part) {
    for (Index c = part.begin; c < part.end; ++c)
      spherical_bessel(problem.far_field.k * distances[c], std::span(bessel).subspan(c * (top + 2), top + 2));
  });
}

WaveBasis::WaveBasis(Problem& problem)
    : problem_(problem),
      top_(highest_degree(problem)),
      sites_(problem, top_),
      shares_(plane_wave_shares(problem, sites_, top_)),
      waves_(std::max(problem.config.wanted.t_matrix_degree, needed_degree(shares_, problem.plan.solver.tolerance))) {}

Vector WaveBasis::real_field(Index number, const Revolver& revolver) const {
  const Mode mode = SphericalWaves::mode(number);
  const auto mirrored = double(mode.parities().z);
  std::vector<Vec3> amplitudes(2 * sites_.polar.size());
  problem_.context.threads.for_ranges(std::ssize(sites_.polar), 1024, [&](Range part) {
    for (Index c = part.begin; c < part.end; ++c) {
      const Vec3 a =
          waves_.standing_amplitudes(mode, sites_.polar[c], std::span(sites_.bessel).subspan(c * (top_ + 2)));
      amplitudes[2 * c] = a;
      amplitudes[2 * c + 1] = mirrored * Vec3{a.x, a.y, -a.z};
    }
  });
  std::vector<Complex> turns;
  turns.reserve(sites_.azimuths.size());
  for (const Complex azimuth : sites_.azimuths) turns.push_back(mode.turn(whole_power(azimuth, std::abs(mode.m))));
  Vector field = problem_.space.make(Precision::fp64);
  revolver.fill(amplitudes, turns, field);
  return field;
}

std::unique_ptr<Solution> WaveBasis::solution(Index number) const {
  const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
  Vector field = real_field(number, *problem_.space.revolver(sites_));
  problem_.space.run(Pass().set(field, SphericalWaves::mode(number).phase() * field));
  const Int3 signs = symmetry(number);
  return std::make_unique<Solution>(problem_, std::move(field), Parity{int(signs.x), int(signs.y)},
                                    std::min(tolerance(number), 0.5));
}

Block WaveBasis::real_fields(std::span<const Index> numbers, Folding* folding, int class_number) const {
  const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
  const auto revolver = problem_.space.revolver(sites_);
  Block fields;
  fields.reserve(numbers.size());
  for (const Index number : numbers) {
    Vector whole = real_field(number, *revolver);
    if (folding == nullptr) {
      fields.push_back(std::move(whole));
      continue;
    }
    Folding::Parts parts;
    parts.at(class_number).vector = &fields.emplace_back(folding->space().make(Precision::fp64));
    folding->fold(whole, parts);
  }
  return fields;
}

Int3 WaveBasis::symmetry(Index number) const {
  if (problem_.config.particle.symmetry == SymmetryUse::ignore) return {};
  const Particle& particle = problem_.particle;
  const Int3 signs = SphericalWaves::mode(number).parities();
  return {particle.mirrors_x ? signs.x : 0, particle.mirrors_y ? signs.y : 0, particle.mirrors_z ? signs.z : 0};
}

Index WaveBasis::classes() const {
  const Int3 signs = symmetry(0);
  return Index{1} << (std::abs(signs.x) + std::abs(signs.y) + std::abs(signs.z));
}

double WaveBasis::tolerance(Index number) const {
  const Mode mode = SphericalWaves::mode(number);
  const double share = shares_[2 * mode.l + (mode.electric ? 0 : 1)] / (2 * mode.l + 1);
  return problem_.plan.solver.tolerance / std::sqrt(std::max(share, 1e-300) * double(waves_.count()));
}

double WaveBasis::cost() const {
  double cost = 0;
  for (Index j = 0; j < waves_.count(); ++j)
    cost += 0.1 + std::max(0.0, std::log(tolerance(j)) / std::log(problem_.plan.solver.tolerance));
  return cost;
}

}  // namespace aureole
