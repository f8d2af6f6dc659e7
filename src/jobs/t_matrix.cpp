// A plane wave e exp(ik a . r) is the sum over modes of harmonic(a) . e times their standing waves.
#include "jobs/t_matrix.hpp"

#include <numeric>
#include <ranges>

#include "core/memory.hpp"
#include "jobs/task_pool.hpp"
#include "linalg/block_algebra.hpp"
#include "observables/harmonic_projection.hpp"
#include "results/combine.hpp"
#include "results/convergence.hpp"
#include "results/observable.hpp"
#include "system/block_solve.hpp"
#include "system/energy_balance.hpp"

namespace aureole {
namespace {

/// What Cabs weighs the squared dipole moments with; see energy_balance.
MaterialMatrices loss_matrices(const Problem& problem, const std::function<double(double)>& of = {}) {
  return VoxelPolarizability(problem.plan, problem.plan.frame, Polarization::y, Damping::forward)
      .losses(loss_weight(problem), of);
}

/// For absorption by direction. A metal's damped laminates have gain, so there it is taken as Cext - Csca.
bool needs_stored_losses(const Problem& problem) {
  if (has_metal_laminates(problem.particle)) return false;
  const auto is_lossy = [](const Sym3& loss) { return loss != Sym3{}; };
  return problem.context.ranks.any(std::ranges::any_of(loss_matrices(problem).symmetric, is_lossy));
}

/// The signs that the loss has in some voxel: a filtered boundary has gain beside it, and so may a material.
std::vector<double> loss_signs(const Problem& problem) {
  const auto has_gain = [](const Sym3& loss) { return std::min({loss[0].real(), loss[1].real(), loss[2].real()}) < 0; };
  if (problem.particle.discretisation.band_limited || problem.config.particle.has_gain() ||
      std::ranges::any_of(loss_matrices(problem).symmetric, has_gain))
    return {1, -1};
  return {1};
}

/// The far fields twice, and their projection, which is twice as large.
double matrix_bytes(const WaveBasis& modes) { return 4.5 * sizeof(Complex) * square(double(modes.waves().count())); }

/// Modes of one symmetry and of neighbouring degrees, the hardest bundles first.
std::vector<TaskPool::Bundle> bundles_of(const std::vector<TaskPool::Key>& keys, const WaveBasis& modes, Index width) {
  std::map<std::tuple<Index, Index, Index>, std::vector<TaskPool::Key>> classes;
  for (const TaskPool::Key& key : keys) {
    const Int3 signs = modes.symmetry(Index(key.first));
    classes[{signs.x, signs.y, signs.z}].push_back(key);
  }
  const auto tolerance = [&](const TaskPool::Key& key) { return modes.tolerance(Index(key.first)); };
  std::vector<TaskPool::Bundle> bundles;
  for (auto& [signs, members] : classes) {
    std::ranges::stable_sort(members, {}, tolerance);
    std::ranges::move(TaskPool::bundled(members, width), std::back_inserter(bundles));
  }
  std::ranges::stable_sort(bundles, {}, [&](const TaskPool::Bundle& bundle) { return tolerance(bundle.front()); });
  return bundles;
}

/// Whether a turn about the particle's z axis, and not about the beam, takes one frame to the other.
bool are_on_one_ring(const Frame& a, const Frame& b) {
  constexpr double rounding = 1e-14, near_pole = 0.999;
  return length(Vec3{a.e_x.z - b.e_x.z, a.e_y.z - b.e_y.z, a.direction.z - b.direction.z}) < rounding &&
         std::abs(a.direction.z) < near_pole;
}

/// A turn by phi about z mixes each wave only with that of the opposite m. So the answer to the turned light is a sum
/// of cos(m phi) and sin(m phi). This gives their factors, by m, then cosine and sine, then polarization.
Matrix fourier_terms(const Complex* lights, const Matrix& matrix, const SphericalWaves& waves,
                     const HostKernels& kernels) {
  const Index count = waves.count();
  Matrix terms(Index{4} * (waves.degree() + 1), count);
  for (Index j = 0; j < count; j += 2) {  // the electric wave and the magnetic one
    const int m = SphericalWaves::mode(j).m;
    const double sign = m == 0 ? 0 : m < 0 ? 1 : -1;
    const Complex *const own = lights + j, *const opposite = own - Index{4} * m;
    const std::array factors{own[0],
                             own[1],
                             own[count],
                             own[count + 1],
                             sign * opposite[0],
                             sign * opposite[1],
                             sign * opposite[count],
                             sign * opposite[count + 1]};
    kernels.matrix_product(
        {4, count, 2, factors.data(), 2, 1, &matrix(j, 0), count, &terms(Index{4} * std::abs(m), 0), count, true});
  }
  return terms;
}

/// The product of `incident`, which has two rows for each frame, with a matrix over the waves. An empty one gives
/// zeros.
Matrix answers_to(const Matrix& incident, std::span<const Frame> frames, const Matrix& matrix,
                  const SphericalWaves& waves, const HostKernels& kernels) {
  constexpr Index shortest_rings = 6;  // in the mean, for their terms to pay
  const Index count = waves.count();
  Matrix product(incident.rows, count);
  auto rings = frames | std::views::chunk_by(are_on_one_ring);
  if (matrix.rows == 0 || shortest_rings * std::ranges::distance(rings) > std::ssize(frames)) {
    kernels.matrix_product({incident.rows, count, matrix.rows, incident.values.data(), count, 1, matrix.values.data(),
                            count, product.values.data(), count});
    return product;
  }
  const auto azimuth = [](const Frame& frame) { return std::atan2(frame.direction.y, frame.direction.x); };
  for (Index first = 0; const auto ring : rings) {
    const Matrix terms = fourier_terms(&incident(2 * first, 0), matrix, waves, kernels);
    Matrix turns(std::ssize(ring), terms.rows / 2);
    for (Index i = 0; i < turns.rows; ++i) {
      for (Index m = 0; m <= waves.degree(); ++m) {
        const Complex turn = cis(double(m) * (azimuth(ring[i]) - azimuth(ring.front())));
        turns(i, 2 * m) = turn.real();
        turns(i, 2 * m + 1) = turn.imag();
      }
    }
    kernels.matrix_product({turns.rows, 2 * count, turns.columns, turns.values.data(), turns.columns, 1,
                            terms.values.data(), 2 * count, &product(2 * first, 0), 2 * count});
    first += turns.rows;
  }
  return product;
}

}  // namespace

Dataset to_dataset(const WaveAnswer& answer) {
  Dataset results = to_dataset(answer.solve);
  results.set({"absorption", "um^2", ""}, answer.absorption);
  results.set({"far_field", "1", ""}, {Axis::counting("harmonic", std::ssize(answer.far_field))}, answer.far_field);
  results.set({"losses", "1", ""}, {Axis::counting("unknown", std::ssize(answer.losses))}, answer.losses);
  return results;
}

bool TMatrix::fits(const Problem& problem, const WaveBasis& modes) {
  return matrix_bytes(modes) < problem.spare_bytes / 2;
}

bool TMatrix::can_absorb_by_direction(const Problem& problem, const WaveBasis& modes) {
  if (!needs_stored_losses(problem)) return true;
  const double vectors = double(modes.waves().count()) * double(loss_signs(problem).size());
  const double bytes = vectors * 3 * sizeof(Complex) * double(problem.particle.voxels.total);
  const bool fits = bytes < std::min(4e9, problem.spare_bytes / 5);
  return problem.context.job.all(fits && problem.context.ranks.size() == 1);
}

TMatrix::TMatrix(Problem& problem, const WaveBasis& modes, bool by_direction, Observer& observer,
                 CheckpointStore& checkpoints)
    : problem_(problem), waves_(modes.waves()), by_difference_(by_direction && has_metal_laminates(problem.particle)) {
  if (!fits(problem, modes))
    throw OutOfMemory("a T-matrix of degree {} needs {:.0f} MB of memory, more than there is", waves_.degree(),
                      matrix_bytes(modes) / megabyte);
  Matrix far_fields(waves_.count(), waves_.count());
  const Index count = waves_.count(), kept = by_direction && needs_stored_losses(problem)
                                                 ? round_up(3 * problem.particle.voxels.count, HostKernels::granule)
                                                 : 0;
  const HostKernels& kernels = problem.far_field.sampling.kernels;
  const HarmonicProjection projection(waves_);
  std::vector<TaskPool::Key> keys;
  for (Index j = 0; j < count; ++j) {
    if (modes.tolerance(j) < 1 || problem.config.wanted.t_matrix_degree > 0) keys.emplace_back(double(j), 0);
  }
  const Index width = width_for_waves(problem, std::ssize(keys), modes.classes());

  // For each sign, a wave keeps its dipoles times the root of the part of their loss that has it.
  const std::vector<double> signs = kept > 0 ? loss_signs(problem) : std::vector<double>{};
  std::vector<MaterialMatrices> roots_of_loss;
  roots_of_loss.reserve(signs.size());
  for (const double sign : signs)
    roots_of_loss.push_back(
        loss_matrices(problem, [sign](double loss) { return std::sqrt(std::max(0.0, sign * loss)); }));
  const Observables powers = Observables(problem.config).summed_over_waves(true);
  const auto solve_modes = [&](const TaskPool::Bundle& bundle, int /*lane*/) {
    std::vector<WaveAnswer> answers(bundle.size());
    std::vector<std::vector<Complex>> losses(bundle.size());
    std::vector<Complex> samples;
    std::vector<Dataset> measured(bundle.size());
    const auto take = [&](Index i, const Solution& solved, const SolveReport& report) {
      answers[i].solve = report;
      answers[i].solve.residual *= problem.plan.solver.tolerance / modes.tolerance(Index(bundle[i].first));
      answers[i].absorption = energy_balance(solved).absorption;
      if (problem.config.light.average) measured[i] = powers.measure(solved);
      projection.sample(problem.far_field, solved.dipoles(), samples);
      for (const MaterialMatrices& root : roots_of_loss) {
        std::vector<Complex> weighted =
            problem.space.read(solved.system().weighted(problem.space.clone(solved.dipoles()), root));
        weighted.resize(kept);
        losses[i].insert(losses[i].end(), weighted.begin(), weighted.end());
      }
      answers[i].losses = losses[i];
    };
    const auto make = [&](Index i) { return modes.solution(Index(bundle[i].first)); };
    solve_batch(problem, {std::ssize(bundle), make, take}, width);
    const Matrix far = projection.expand(samples, kernels);
    std::vector<Dataset> results;
    for (Index i = 0; i < std::ssize(bundle); ++i) {
      answers[i].far_field = {&far(i, 0), std::size_t(count)};
      results.push_back(aureole::to_dataset(answers[i]));
      results.back().merge(std::move(measured[i]));
    }
    return results;
  };
  TaskPool pool(problem.context, checkpoints, fmt::format("modes {} {}", count, kept * std::ssize(signs)),
                {problem.concurrent_solves()}, solve_modes);
  const DatasetPack& answers = pool.results();
  pool.complete(bundles_of(keys, modes, width),
                [&](auto /*done*/) { observer.progressed(double(answers.size()) / double(keys.size())); });
  if (checkpoints.wants_last()) pool.save(true);

  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  const std::vector<Complex> none(kept * signs.size());
  std::vector<const void*> losses(count, none.data());
  for (const TaskPool::Key& key : keys) {
    Dataset answer = answers.at(key);
    solves_.absorb(solves_of(answer));
    mean_absorption_ += answer.value("absorption") / (8 * pi);
    std::ranges::copy(answer.at("far_field").complex_values(), &far_fields(Index(key.first), 0));
    losses[Index(key.first)] = answers.values(key, "losses").data();
    answer.erase_if([](const Array& array) { return !array.name.ends_with("_Y"); });  // which leaves the powers
    add_weighted(means_, 1 / (8 * pi), std::move(answer));
  }
  far_.add(std::move(far_fields));
  for (Array array : std::vector(means_.arrays)) {
    array.name.back() = 'X';
    means_.set(std::move(array));
  }
  if (kept > 0) absorption_ = Matrix(count, count);
  for (const double sign : signs) {
    const Matrix gram = gram_matrix(losses, kept, kernels, problem.context.threads);
    for (std::size_t i = 0; i < gram.values.size(); ++i) absorption_.values[i] += sign * gram.values[i];
    for (const void*& part : losses) part = static_cast<const Complex*>(part) + kept;
  }
}

TMatrix::TMatrix(const Problem& problem, const WaveBasis& modes, ReciprocalWaves::Answer answer)
    : problem_(problem),
      waves_(modes.waves()),
      by_difference_(!answer.mean_absorption),
      far_(std::move(answer.far)),
      mean_absorption_(answer.mean_absorption.value_or(0)),
      solves_(answer.solves) {}

std::vector<std::array<TMatrix::Scattered, 2>> TMatrix::scatter(std::span<const Frame> frames) const {
  const Index count = waves_.count(), lights = 2 * std::ssize(frames);
  const double k = problem_.far_field.k, area = square(problem_.particle.scale.side);
  SphericalWaves::Harmonics harmonics;
  Matrix incident(lights, count);
  for (Index i = 0; const Frame& frame : frames) {
    waves_.evaluate(frame.direction, harmonics);
    for (const Vec3& e : {frame.e_y, frame.e_x}) {
      for (Index j = 0; j < count; ++j) {
        incident(i, j) = dot(harmonics.polar, e) * harmonics.of_mode(j).real() +
                         dot(harmonics.azimuthal, e) * harmonics.of_mode(j).imag();
      }
      ++i;
    }
  }
  const HostKernels& kernels = problem_.far_field.sampling.kernels;
  const Matrix lost = answers_to(incident, frames, absorption_, waves_, kernels);
  Matrix far = answers_to(incident, frames, far_.terms().front(), waves_, kernels);
  for (Index term = 1; term < std::ssize(far_.terms()); ++term) {
    const Matrix shift = answers_to(incident, frames, far_.terms()[term], waves_, kernels);
    for (Index i = 0; i < lights; ++i) {
      const double factor = WaveAnswers::factor(term, frames[i / 2].direction);
      for (Index j = 0; j < count; ++j) far(i, j) += factor * shift(i, j);
    }
  }
  const auto scattered = [&](Index i) {
    const auto sum = [&](const Matrix& a, const Matrix& b) {
      return std::inner_product(&a(i, 0), &a(i, 0) + count, &b(i, 0), 0.0, std::plus{},
                                [](Complex u, Complex v) { return (u * std::conj(v)).real(); });
    };
    const double extinction = 4 * pi * area / (k * k) * sum(far, incident),  // the optical theorem
        scattering = area / (k * k) * sum(far, far);
    const double absorption = absorption_.rows > 0 ? 4 * pi * k * area * sum(lost, incident)
                              : by_difference_     ? extinction - scattering
                                                   : mean_absorption_;
    return Scattered{{extinction, absorption, scattering}, {&far(i, 0), &far(i, 0) + count}};
  };
  std::vector<std::array<Scattered, 2>> waves;
  waves.reserve(frames.size());
  for (Index i = 0; i < lights; i += 2) waves.push_back({scattered(i), scattered(i + 1)});
  return waves;
}

std::array<std::vector<CVec3>, 2> TMatrix::far_fields(const std::array<Scattered, 2>& waves,
                                                      std::span<const Vec3> directions) const {
  const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
  // With real coefficients e and m, the sum over a pair of modes is (m + i e) times Harmonics::pairs.
  const Index count = waves_.count() / 2, padded = round_up(count, HostKernels::granule);
  Matrix factors(4, padded);  // for the real and imaginary part of each wave
  for (Index i = 0; i < 2; ++i) {
    for (Index j = 0; j < count; ++j) {
      const Complex electric = waves.at(i).coefficients[2 * j], magnetic = waves.at(i).coefficients[2 * j + 1];
      factors(2 * i, j) = {magnetic.real(), electric.real()};
      factors(2 * i + 1, j) = {magnetic.imag(), electric.imag()};
    }
  }
  const auto dot_product = problem_.far_field.sampling.kernels.fp64.dot;
  std::array<std::vector<CVec3>, 2> fields;
  SphericalWaves::Harmonics harmonics;
  for (const Vec3& n : directions) {
    waves_.evaluate(n, harmonics);
    harmonics.pairs.resize(padded);
    for (Index i = 0; i < 2; ++i) {
      const Complex real = dot_product(padded, &factors(2 * i, 0), harmonics.pairs.data(), false),
                    imaginary = dot_product(padded, &factors(2 * i + 1, 0), harmonics.pairs.data(), false);
      fields.at(i).push_back(Complex{real.real(), imaginary.real()} * harmonics.polar +
                             Complex{real.imag(), imaginary.imag()} * harmonics.azimuthal);
    }
  }
  return fields;
}

Dataset TMatrix::to_dataset() const {
  // A standing wave is 4 pi i^l times the regular one, and an outgoing wave's amplitude is -(-i)^l times its harmonic.
  const int degree = problem_.config.wanted.t_matrix_degree;
  const Index count = degree > 0 ? SphericalWaves(degree).count() : waves_.count();
  Matrix t(count, count);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < count; ++j) {
      Complex sum = 0;
      for (const auto& [out, out_share] : SphericalWaves::in_real_modes(i)) {
        for (const auto& [in, in_share] : SphericalWaves::in_real_modes(j))
          sum += std::conj(out_share) * far_.terms().front()(in, out) * in_share;
      }
      t(i, j) = -cis(pi / 2 * (SphericalWaves::mode(i).l - SphericalWaves::mode(j).l)) * sum / (4 * pi);
    }
  }
  Dataset results;
  results.set({"t_matrix", "1", "T-matrix; modes go by l, then m, then electric and magnetic", Rule::amplitude},
              {Axis::counting("scattered_mode", count), Axis::counting("incident_mode", count)}, t.values);
  return results;
}

void add_t_matrix(Problem& problem, Observer& observer, CheckpointStore& checkpoints, Dataset& results) {
  const WaveBasis basis(problem);
  const TMatrix t_matrix(problem, basis, false, observer, checkpoints);
  results.merge(t_matrix.to_dataset());
  add_solves(results, t_matrix.solves());
}

}  // namespace aureole
