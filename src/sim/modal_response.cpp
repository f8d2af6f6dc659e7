// A plane wave e exp(ik a . r) is the sum over modes of conj(harmonic(a)) . e times their standing waves.
#include "sim/modal_response.hpp"

#include <numeric>

#include "core/memory.hpp"
#include "observables/great_circles.hpp"
#include "physics/gauss_rule.hpp"
#include "sim/cross_sections.hpp"
#include "sim/ledger.hpp"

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

/// What Cabs weighs the squared dipole moments with; see basic_cross_sections.
std::vector<Sym3> loss_blocks(const Problem& problem) {
  return Response(problem.plan, problem.plan.frame, Polarization::y).blocks(loss_weight(problem));
}

bool absorbs(const Problem& problem) {
  const auto is_lossy = [](const Sym3& loss) { return loss != Sym3{}; };
  return problem.context.ranks.total(std::ranges::any_of(loss_blocks(problem), is_lossy) ? 1 : 0) > 0;
}

/// The far fields twice, and their projection, which is twice as large.
double matrix_bytes(const ModeSet& modes) { return 4.5 * sizeof(Complex) * square(double(modes.waves().count())); }

/// conj(U) U^T for the rows u_j.
Matrix gram_matrix(const std::vector<const Complex*>& rows, Index size, const Sampling& sampling) {
  constexpr Index slice = 128, band = 16;
  const Index count = std::ssize(rows);
  Matrix gram(count, count), transposed(slice * 16, count), conjugated(count, slice * 16);
  for (Index first = 0; first < size; first += transposed.rows) {
    const Index width = std::min(transposed.rows, size - first);
    sampling.context.threads.for_ranges(count, band, [&](Range part) {
      for (Index k = 0; k < width; ++k) {
        for (Index j = part.begin; j < part.end; ++j)
          conjugated(j, k) = std::conj(transposed(k, j) = rows[j][first + k]);
      }
    });
    sampling.context.threads.for_ranges(count, band, [&](Range part) {
      for (Index k = 0; k < width; k += slice) {
        sampling.kernels.matrix_product({count - part.begin, part.size(), std::min(slice, width - k),
                                         &conjugated(part.begin, k), conjugated.columns, 1, &transposed(k, part.begin),
                                         count, &gram(part.begin, part.begin), count, true});
      }
    });
  }
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < i; ++j) gram(j, i) = std::conj(gram(i, j));
  }
  return gram;
}

}  // namespace

ModeSet::ModeSet(const Problem& problem)
    : problem_(problem),
      top_(highest_degree(problem)),
      bessel_(bessel_table(problem, top_)),
      shares_(plane_wave_shares(problem, bessel_, top_)),
      waves_(std::max(problem.config.wanted.t_matrix_degree, needed_degree(shares_, problem.plan.solver.tolerance))) {}

Vector ModeSet::field(Index number) const {
  const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
  const Mode mode = SphericalWaves::mode(number);
  return problem_.sample([&](Index i, const Vec3& r) {
    return waves_.standing_wave(mode, problem_.far_field.k * r, std::span(bessel_).subspan(i * (top_ + 2), top_ + 2));
  });
}

double ModeSet::tolerance(Index number) const {
  const Mode mode = SphericalWaves::mode(number);
  const double share = shares_[2 * mode.l + (mode.electric ? 0 : 1)] / (2 * mode.l + 1);
  return problem_.plan.solver.tolerance / std::sqrt(std::max(share, 1e-300) * double(waves_.count()));
}

double ModeSet::cost() const {
  double cost = 0;
  for (Index j = 0; j < waves_.count(); ++j)
    cost += 0.1 + std::max(0.0, std::log(tolerance(j)) / std::log(problem_.plan.solver.tolerance));
  return cost;
}

bool ModalResponse::fits(const Problem& problem, const ModeSet& modes) {
  return problem.context.job.total(
             matrix_bytes(modes) < memory_limit(problem.context.job.node_size()).bytes / 2 ? 0 : 1) == 0;
}

bool ModalResponse::can_absorb_by_direction(const Problem& problem, const ModeSet& modes) {
  if (!absorbs(problem)) return true;
  const auto has_gain = [](const Sym3& loss) { return std::min({loss[0].real(), loss[1].real(), loss[2].real()}) < 0; };
  const double bytes = double(modes.waves().count()) * 3 * sizeof(Complex) * double(problem.particle.voxels.total);
  const bool fits = bytes < std::min(4e9, memory_limit(problem.context.job.node_size()).bytes / 4);
  const bool able = fits && problem.context.ranks.size() == 1 && std::ranges::none_of(loss_blocks(problem), has_gain) &&
                    (problem.particle.cuts.empty() || std::ranges::all_of(problem.particle.indices, [](const CVec3& m) {
                       return square(m.x).real() > 0;
                     }));
  return problem.context.job.total(able ? 0 : 1) == 0;
}

ModalResponse::ModalResponse(Problem& problem, const ModeSet& modes, bool by_direction, Observer& observer,
                             Journal& journal)
    : problem_(problem), waves_(modes.waves()) {
  if (!fits(problem, modes))
    throw OutOfMemory("a T-matrix of degree {} needs {:.0f} MB of memory, more than there is", waves_.degree(),
                      matrix_bytes(modes) / megabyte);
  far_ = Matrix(waves_.count(), waves_.count());
  const Index count = waves_.count(), kept = by_direction && absorbs(problem) ? 3 * problem.particle.voxels.count : 0;
  const SphereNodes sphere = sphere_rule(2 * waves_.degree() + 4);
  const Index nodes = std::ssize(sphere.directions);
  Matrix projection(2 * nodes, count);
  std::vector<SphericalWaves::Harmonics> bases(nodes);
  for (Index i = 0; i < nodes; ++i) {
    SphericalWaves::Harmonics harmonics;
    waves_.evaluate(sphere.directions[i], harmonics);
    for (Index j = 0; j < count; ++j) {
      projection(2 * i, j) = sphere.weights[i] * std::conj(harmonics.along_polar[j]);
      projection(2 * i + 1, j) = sphere.weights[i] * std::conj(harmonics.along_azimuthal[j]);
    }
    bases[i] = {harmonics.polar, harmonics.azimuthal, {}, {}};
  }

  // A mode's numbers are its absorption, its far field, and its dipoles times the root of their loss.
  const auto solve_mode = [&](const Ledger::Key& key, std::span<double> numbers) {
    const auto number = Index(key.first);
    const double tolerance = modes.tolerance(number);
    if (tolerance >= 1 && problem.config.wanted.t_matrix_degree == 0) return SolveReport{};
    Excitation excitation(problem, modes.field(number), std::min(tolerance, 0.5));
    SolverMonitor silent;
    SolveReport report = excitation.solve(silent);
    report.residual *= problem.plan.solver.tolerance / tolerance;
    auto* const values = reinterpret_cast<Complex*>(numbers.data());
    values[0] = basic_cross_sections(problem, excitation).absorption;
    std::vector<Complex> components;
    for (Index i = 0; const CVec3& f : problem.far_field.amplitudes(excitation.dipoles(), sphere.directions)) {
      components.insert(components.end(), {dot(f, bases[i].polar), dot(f, bases[i].azimuthal)});
      ++i;
    }
    problem.far_field.sampling.kernels.matrix_product(
        {1, count, 2 * nodes, components.data(), 0, 1, projection.values.data(), count, values + 1, 0});
    const auto root_of_loss = [loss = loss_weight(problem)](Complex alpha, Complex volume_chi) {
      return std::sqrt(loss(alpha, volume_chi));
    };
    if (kept > 0)
      std::ranges::copy(
          problem.space.read(excitation.weighted(problem.space.clone(excitation.dipoles()), root_of_loss)),
          values + 1 + count);
    return report;
  };
  Ledger ledger(problem.context, journal, fmt::format("modes {} {}", count, kept), 2 * (1 + count + kept),
                problem.solves_concurrently(), solve_mode);
  std::vector<Ledger::Key> keys(count);
  for (Index j = 0; j < count; ++j) keys[j] = {double(j), 0};
  ledger.complete(keys, [&](const Ledger::Key&, Index done) { observer.progressed(double(done) / double(count)); });
  if (journal.wants_last()) ledger.save(true);

  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  std::vector<const Complex*> losses;
  for (Index j = 0; j < count; ++j) {
    const auto* values = reinterpret_cast<const Complex*>(ledger.numbers(keys[j]).data());
    solves_.absorb(ledger.report(keys[j]));
    mean_absorption_ += values[0].real() / (8 * pi);
    std::copy_n(values + 1, count, &far_(j, 0));
    losses.push_back(values + 1 + count);
  }
  if (kept > 0) absorption_ = gram_matrix(losses, kept, problem.far_field.sampling);
}

ModalResponse::Scattered ModalResponse::scatter(const Vec3& direction, const Vec3& polarization) const {
  const Index count = waves_.count();
  const double k = problem_.far_field.k, area = square(problem_.particle.scale.side);
  SphericalWaves::Harmonics harmonics;
  waves_.evaluate(direction, harmonics);
  std::vector<Complex> incident(count), conjugate(count), product(count);
  for (Index j = 0; j < count; ++j) {
    conjugate[j] = dot(harmonics.polar, polarization) * harmonics.along_polar[j] +
                   dot(harmonics.azimuthal, polarization) * harmonics.along_azimuthal[j];
    incident[j] = std::conj(conjugate[j]);
  }
  const auto times = [&](const std::vector<Complex>& row, const Matrix& matrix) {
    problem_.far_field.sampling.kernels.matrix_product(
        {1, count, count, row.data(), 0, 1, matrix.values.data(), count, product.data(), 0});
    return product;
  };
  const auto real_dot = [](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), Complex{}).real();
  };
  Scattered result{0, mean_absorption_, 0, times(incident, far_)};
  result.extinction = 4 * pi * area / (k * k) * real_dot(result.coefficients, conjugate);  // the optical theorem
  for (const Complex coefficient : result.coefficients) result.scattering += area / (k * k) * std::norm(coefficient);
  if (absorption_.rows > 0) result.absorption = 4 * pi * k * area * real_dot(times(conjugate, absorption_), incident);
  return result;
}

std::array<std::vector<CVec3>, 2> ModalResponse::far_fields(const std::array<Scattered, 2>& waves,
                                                            std::span<const Vec3> directions) const {
  const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
  const auto dot_product = problem_.far_field.sampling.kernels.full.dot;
  const Index padded = round_up(waves_.count(), HostKernels::granule);
  std::array<std::vector<CVec3>, 2> fields;
  std::array coefficients{waves[0].coefficients, waves[1].coefficients};
  for (auto& row : coefficients) row.resize(padded);
  SphericalWaves::Harmonics harmonics;
  for (const Vec3& n : directions) {
    waves_.evaluate(n, harmonics);
    for (auto* row : {&harmonics.along_polar, &harmonics.along_azimuthal}) row->resize(padded);
    for (int i = 0; i < 2; ++i) {
      fields.at(i).push_back(dot_product(padded, coefficients.at(i).data(), harmonics.along_polar.data(), false) *
                                 harmonics.polar +
                             dot_product(padded, coefficients.at(i).data(), harmonics.along_azimuthal.data(), false) *
                                 harmonics.azimuthal);
    }
  }
  return fields;
}

Matrix ModalResponse::t_matrix() const {
  // A standing wave is 4 pi i^l times the regular one, and an outgoing wave's amplitude is -(-i)^l times its harmonic.
  const int degree = problem_.config.wanted.t_matrix_degree;
  const Index count = degree > 0 ? SphericalWaves(degree).count() : waves_.count();
  Matrix t(count, count);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < count; ++j)
      t(i, j) = -cis(pi / 2 * (SphericalWaves::mode(i).l - SphericalWaves::mode(j).l)) * far_(j, i) / (4 * pi);
  }
  return t;
}

}  // namespace aureole
