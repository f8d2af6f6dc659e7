#include "jobs/wave_basis.hpp"

#include <numeric>

#include "core/memory.hpp"
#include "observables/great_circles.hpp"

namespace aureole {
namespace {

int highest_degree(const Problem& problem) {
  const double x = problem.far_field.k * circumradius(problem.far_field.sampling);
  return std::max(problem.config.wanted.t_matrix_degree,
                  band_limit(x, 1 - std::log10(problem.plan.solver.tolerance)) + 1);
}

std::vector<double> bessel_table(const Problem& problem, int top) {
  const Voxels& voxels = problem.particle.voxels;
  std::vector<double> table(voxels.count * (top + 2));
  problem.context.threads.for_ranges(voxels.count, 256, [&](Range part) {
    voxels.for_each(part, [&](Index i, const Int3& cell, int) {
      spherical_bessel(problem.far_field.k * length(voxels.position(cell, problem.particle.lattice.sides)),
                       std::span(table).subspan(i * (top + 2), top + 2));
    });
  });
  return table;
}

/// The sums over m of the squared waves are (2l + 1) j_l^2 and (l + 1) j_(l-1)^2 + l j_(l+1)^2, and over all modes 2.
std::vector<double> plane_wave_shares(const Problem& problem, std::span<const double> bessel, int top) {
  std::vector<double> shares(2 * (top + 1));
  for (std::size_t at = 0; at < bessel.size(); at += top + 2) {
    for (int l = 1; l <= top; ++l) {
      shares[2 * l] += (l + 1) * square(bessel[at + l - 1]) + l * square(bessel[at + l + 1]);
      shares[2 * l + 1] += (2 * l + 1) * square(bessel[at + l]);
    }
  }
  problem.context.ranks.sum(shares);
  for (double& share : shares) share /= 2 * double(problem.particle.voxels.total);
  return shares;
}

int needed_degree(std::span<const double> shares, double tolerance) {
  int degree = int(shares.size() / 2) - 1;
  for (double tail = 0; degree > 1 && (tail += shares[2 * degree] + shares[2 * degree + 1]) < square(tolerance) / 2;)
    --degree;
  return degree;
}

}  // namespace

WaveBasis::WaveBasis(Problem& problem)
    : problem_(problem),
      top_(highest_degree(problem)),
      bessel_(bessel_table(problem, top_)),
      shares_(plane_wave_shares(problem, bessel_, top_)),
      waves_(std::max(problem.config.wanted.t_matrix_degree, needed_degree(shares_, problem.plan.solver.tolerance))) {}

std::unique_ptr<Solution> WaveBasis::solution(Index number) const {
  const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
  const Mode mode = SphericalWaves::mode(number);
  Vector field = problem_.sample([&](Index i, const Vec3& r) {
    return waves_.standing_wave(mode, problem_.far_field.k * r, std::span(bessel_).subspan(i * (top_ + 2), top_ + 2));
  });
  const Int3 signs = symmetry(number);
  return std::make_unique<Solution>(problem_, std::move(field), Parity{int(signs.x), int(signs.y)},
                                    std::min(tolerance(number), 0.5));
}

Block WaveBasis::real_fields(std::span<const Index> numbers, Folding* folding) const {
  const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
  const Voxels& voxels = problem_.particle.voxels;
  struct Site {
    Index voxel;
    Vec3 position;
    double weight;  // in a class, the root of the number of its images
  };
  const Int3 folded = folding != nullptr ? folding->signs(0) : Int3{};
  std::vector<Site> sites;
  voxels.for_each({0, voxels.count}, [&](Index i, const Int3& cell, int) {
    const Int3 side = cell + cell + Int3{1, 1, 1} - voxels.box;  // of each plane
    const auto images = [&](int axis) { return folded[axis] == 0 || side[axis] == 0 ? 1 : side[axis] > 0 ? 2 : 0; };
    if (const int count = images(0) * images(1) * images(2); count > 0)
      sites.push_back(
          {i, problem_.far_field.k * voxels.position(cell, problem_.particle.lattice.sides), std::sqrt(count)});
  });

  std::vector<std::size_t> order(numbers.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t j) { return std::abs(SphericalWaves::mode(numbers[j]).m); });
  std::vector<Mode> modes;
  modes.reserve(order.size());
  for (const std::size_t j : order) modes.push_back(SphericalWaves::mode(numbers[j]));
  const Index count = std::ssize(modes), size = std::ssize(sites);
  const Buffer values(count * size * Index(sizeof(CVec3)));
  problem_.context.threads.for_ranges(size, 512, [&](Range part) {
    std::vector<Vec3> waves(count);
    for (Index i = part.begin; i < part.end; ++i) {
      const auto& [voxel, position, weight] = sites[i];
      waves_.real_waves(modes, position, std::span(bessel_).subspan(voxel * (top_ + 2), top_ + 2), waves);
      for (Index j = 0; j < count; ++j) values.data<CVec3>()[j * size + i] = to_complex(weight * waves[j]);
    }
  });
  Space& space = folding != nullptr ? folding->space() : problem_.space;
  Block fields(count);
  for (Index j = 0; j < count; ++j) {
    fields[order[j]] = space.make(Precision::fp64);
    space.write({values.data<Complex>() + 3 * j * size, std::size_t(3 * size)}, fields[order[j]]);
  }
  return fields;
}

Int3 WaveBasis::symmetry(Index number) const {
  if (problem_.config.particle.symmetry == SymmetryUse::ignore) return {};
  const Particle& particle = problem_.particle;
  const Int3 signs = SphericalWaves::mode(number).parities();
  return {particle.mirrors_x ? signs.x : 0, particle.mirrors_y ? signs.y : 0, particle.mirrors_z ? signs.z : 0};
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
