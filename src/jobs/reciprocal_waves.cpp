#include "jobs/reciprocal_waves.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

#include "results/convergence.hpp"
#include "results/observable.hpp"
#include "solvers/block_cocg.hpp"
#include "system/block_solve.hpp"
#include "system/energy_balance.hpp"

namespace aureole {
namespace {

/// A plane wave's residual, over the root of `-eps`, at which results are as good as those of plain solves to `-eps`.
constexpr double residual_per_root = 1;
/// Cext - Csca loses digits as the share of absorption falls. Below the first share the residual makes up for that.
/// Below the second, Cabs comes from the dipoles, whose errors largely cancel over the modes at this multiple of -eps.
constexpr double ample_absorption = 0.1, weak_absorption = 0.01, residual_for_dipoles = 30;
/// Rounding in single precision would show below the first tolerance, and in the recurrences below the second.
constexpr double least_single_tolerance = 2e-6, least_tolerance = 1e-9;
/// The columns of one pass over the stored solutions.
constexpr Index corrected_at_once = 32;

/// Whether Cext - Csca is Cabs, as it is if the interaction radiates what the far field carries away.
bool conserves_energy(const Problem& problem) {
  using enum InteractionKind;
  return problem.config.formulation.scattering == ScatteringFormula::draine &&
         std::ranges::contains(std::array{band_limited, fcd, lattice, poi}, problem.plan.interaction.kind);
}

/// The folding, if the operators work on its classes.
Folding* usable_folding(Problem& problem) {
  const bool is_usable = problem.folding && problem.convolutions.interaction(Precision::fp64)->takes_classes();
  return is_usable ? problem.folding.get() : nullptr;
}

Precision stored_precision(const Problem& problem) {
  const SolverPlan& solver = problem.plan.solver;
  return solver.tolerance >= least_single_tolerance ? solver.stages.front().precision : Precision::fp64;
}

/// A vector as the host's kernels take it, in the numbers that a dataset holds: two in one, in single precision.
std::vector<double> packed(Space& space, const Combination& value, Precision precision) {
  const std::vector<Complex> values = space.read(space.clone(value, Precision::fp64));
  std::vector<double> numbers(round_up(std::ssize(values), HostKernels::granule) * complex_bytes(precision) /
                              sizeof(double));
  if (precision == Precision::fp64) std::ranges::copy(values, reinterpret_cast<Complex*>(numbers.data()));
  for (std::size_t i = 0; i < values.size() && precision == Precision::fp32; ++i)
    numbers[i] = std::bit_cast<double>(std::complex<float>(values[i]));
  return numbers;
}

Vector unpacked(Space& space, std::span<const double> numbers, Index size, Precision precision) {
  std::vector<Complex> values(size);
  for (Index i = 0; i < size; ++i) {
    values[i] = precision == Precision::fp64 ? Complex{numbers[2 * i], numbers[2 * i + 1]}
                                             : Complex(std::bit_cast<std::complex<float>>(numbers[i]));
  }
  Vector x = space.make(Precision::fp64);
  space.write(values, x);
  return x;
}

TaskPool::Key key_of_mode(Index mode) { return {double(mode), 0}; }

std::vector<TaskPool::Bundle> bundles_of_modes(std::span<const Index> modes, Index width) {
  return TaskPool::bundled(modes | std::views::transform(key_of_mode) | std::ranges::to<std::vector>(), width);
}

}  // namespace

/// The system for the waves of one bundle: on their class of a symmetric particle if it can be, else on the whole.
class ReciprocalWaves::Sector final : public LinearSystem {
 public:
  Sector(Problem& problem, const WaveBasis& modes, const TaskPool::Bundle& bundle)
      : problem_(problem),
        folding_(usable_folding(problem)),
        no_light_(make_source(problem, Vector{})),
        whole_(problem, {problem.plan, problem.plan.frame, Polarization::y, Damping::forward}, *no_light_, {}) {
    const Int3 symmetry = modes.symmetry(Index(bundle.front().first));
    whole_.parity = {int(symmetry.x), int(symmetry.y)};
    while (folding_ != nullptr && folding_->signs(number_) != symmetry) ++number_;
    sides = modes.real_fields(bundle | std::views::keys | std::views::transform([](double key) { return Index(key); }) |
                                  std::ranges::to<std::vector>(),
                              folding_);
    for (Vector& b : sides) whole_.roots(Precision::fp64).multiply_in(space(), b, b, 1, nullptr);
  }

  Space& space() override { return folding_ != nullptr ? folding_->space() : problem_.space; }
  Vector right_side() override { return space().clone(sides[chosen]); }
  std::unique_ptr<Operator> matrix(Precision precision) override { return confined(whole_.matrix(precision)); }
  std::unique_ptr<Operator> preconditioner(Preconditioner kind, Precision precision) override {
    return kind == Preconditioner::none ? nullptr : confined(whole_.preconditioner(kind, precision));
  }
  const BlockAlgebra& algebra() const {
    return *(folding_ != nullptr ? folding_->block_algebra() : problem_.backend.block_algebra());
  }

  /// In the user's units.
  double absorption(Vector x) {
    Vector lost = space().make(Precision::fp64);
    whole_.roots(Precision::fp64).multiply_in(space(), x, x, 1, nullptr);
    whole_.losses().multiply_in(space(), x, lost, 1, nullptr);
    return 4 * pi * problem_.far_field.k * square(problem_.particle.scale.side) * space().dotc(x, lost).real();
  }

  Block sides;
  std::size_t chosen = 0;  ///< The side that the driver gets.

 private:
  std::unique_ptr<Operator> confined(std::unique_ptr<Operator> whole) const {
    return folding_ != nullptr ? whole->on_class(*folding_, number_) : std::move(whole);
  }

  Problem& problem_;
  Folding* folding_;
  int number_ = 0;
  std::unique_ptr<Source> no_light_;
  ScaledSystem whole_;
};

double ReciprocalWaves::stored_bytes(Problem& problem, double modes) {
  const Folding* const folding = usable_folding(problem);
  return modes * 3 * double(complex_bytes(stored_precision(problem)) * problem.particle.voxels.total) /
         (folding != nullptr ? folding->classes() : 1);
}

std::optional<ReciprocalWaves> ReciprocalWaves::if_possible(Problem& problem, const WaveBasis& modes,
                                                            bool by_direction) {
  const Config& config = problem.config;
  if (!problem.plan.symmetric_matrix || has_metal_laminates(problem.particle) || config.solver.method != nullptr ||
      config.solver.save_memory || config.wanted.t_matrix || problem.plan.solver.tolerance < least_tolerance ||
      problem.context.ranks.size() > 1 || !Observables(config).are_sampled_from_far_field())
    return std::nullopt;
  const VoxelPolarizability response(problem.plan, problem.plan.frame, Polarization::y, Damping::forward);
  const bool is_clear =
      std::ranges::all_of(response.losses(loss_weight(problem), {}, &problem.context.threads).symmetric,
                          [](const Sym3& loss) { return loss == Sym3{}; });
  const bool has_difference =
      conserves_energy(problem) && expected_absorption_share(problem.particle) >= weak_absorption;
  if (by_direction && !is_clear && !has_difference) return std::nullopt;
  ReciprocalWaves waves(problem, modes,
                        is_clear         ? Absorption::none
                        : has_difference ? Absorption::by_difference
                                         : Absorption::by_dissipation);
  double solved = 0;
  for (const Family& family : waves.families_) solved += double(family.solved);
  if (!problem.context.job.all(stored_bytes(problem, solved) < problem.spare_bytes / 3)) return std::nullopt;
  return waves;
}

ReciprocalWaves::ReciprocalWaves(Problem& problem, const WaveBasis& modes, Absorption absorption)
    : problem_(problem), modes_(modes), absorption_(absorption), precision_(stored_precision(problem)) {
  const double eps = problem.plan.solver.tolerance;
  const double share = std::clamp(expected_absorption_share(problem.particle), weak_absorption, ample_absorption);
  residual_ = residual_per_root * std::sqrt(absorption == Absorption::none ? eps : eps * share / ample_absorption);
  if (absorption == Absorption::by_dissipation) residual_ = std::min(residual_, residual_for_dipoles * eps);
  residual_ = std::max(residual_, eps);

  for (Index mode = 0; mode < modes.waves().count(); ++mode) {
    const auto is_alike = [&](const Family& family) {
      return modes.symmetry(family.modes.front()) == modes.symmetry(mode);
    };
    const auto found = std::ranges::find_if(families_, is_alike);
    Family& family = found != families_.end() ? *found : families_.emplace_back();
    family.modes.push_back(mode);
    if (tolerance(mode) < 1) ++family.solved;
  }
  for (Family& family : families_)
    std::ranges::stable_sort(family.modes, {}, [&](Index mode) { return tolerance(mode); });
}

double ReciprocalWaves::tolerance(Index mode) const {
  return modes_.tolerance(mode) * residual_ / problem_.plan.solver.tolerance;
}

const ReciprocalWaves::Family& ReciprocalWaves::family_of(Index mode) const {
  return *std::ranges::find(families_, modes_.symmetry(mode),
                            [&](const Family& family) { return modes_.symmetry(family.modes.front()); });
}

double ReciprocalWaves::cost() const {
  constexpr double for_each_mode = 0.04, for_each_pair = 2e-5;  // its field and residual; and its products with others
  double cost = 0;
  for (const auto& [modes, solved] : families_) {
    cost += double(modes.size()) * (for_each_mode + for_each_pair * double(solved));
    for (const Index mode : std::span(modes).first(solved))
      cost += std::log(tolerance(mode)) / std::log(problem_.plan.solver.tolerance);
  }
  const Folding* const folding = usable_folding(problem_);
  return cost / (folding != nullptr ? folding->classes() : 1);
}

std::vector<Dataset> ReciprocalWaves::solve_roughly(const TaskPool::Bundle& bundle, bool as_block) const {
  Sector sector(problem_, modes_, bundle);
  Space& space = sector.space();
  SolverPlan plan = problem_.plan.solver;
  const SolverStage& stage = plan.stages.front();
  const auto goal = [&](std::size_t j) { return tolerance(Index(bundle[j].first)); };

  constexpr double margin = 0.95;  // for the drift of the recurrence
  std::vector<double> units;
  BlockSolution block;
  if (as_block && bundle.size() > 1) {
    Block b;
    for (const Vector& side : sector.sides) {
      units.push_back(margin * goal(b.size()) * std::sqrt(space.norm2(side)));
      b.push_back(space.clone((units.back() > 0 ? 1 / units.back() : 0) * side, stage.precision));
    }
    const auto matrix = sector.matrix(stage.precision);
    const auto preconditioner = sector.preconditioner(stage.preconditioner, stage.precision);
    block = block_cocg({space, sector.algebra(), *matrix, preconditioner.get()}, std::move(b), plan.max_iterations);
  }
  plan.max_iterations -= block.steps;
  std::vector<Dataset> results;
  for (std::size_t j = 0; j < bundle.size(); ++j) {
    Vector x = space.clone(units.empty() ? Combination() : units[j] * block.x[j], Precision::fp64);
    SolveReport report{block.steps, block.steps};
    if (!block.converged) {
      SolverMonitor silent;
      sector.chosen = j;
      plan.tolerance = margin * goal(j);
      report.absorb(aureole::solve(sector, plan, units.empty() ? Guess::zero : Guess::given, x, silent));
    }
    report.residual = 0;  // until the correction finds it
    std::vector<double> numbers = packed(space, x, precision_);
    const Axis axis = Axis::counting("number", std::ssize(numbers));
    results.emplace_back(to_dataset(report)).set({"solution", "1", ""}, {axis}, std::move(numbers));
  }
  return results;
}

/// Gives x_i^T (b_j + r_j) for each mode j of the bundle and each solved mode i of its family.
std::vector<Dataset> ReciprocalWaves::correct(const TaskPool::Bundle& bundle, const DatasetPack& solutions) const {
  Sector sector(problem_, modes_, bundle);
  Space& space = sector.space();
  const auto matrix = sector.matrix(precision_);
  const Index size = std::ssize(space.read(sector.sides.front()));
  std::vector<Dataset> results;
  std::vector<std::vector<double>> sums;
  for (const auto& [key, b] : std::views::zip(bundle, sector.sides)) {
    SolveReport report;
    double absorption = 0;
    if (solutions.contains(key)) {
      Vector x = unpacked(space, solutions.values(key, "solution"), size, precision_);
      Vector product = space.make(precision_), r = space.make(Precision::fp64);
      matrix->apply(space.clone(x, precision_), product);
      const auto norms = space.run(Pass().set(r, b - product).dotc(r, r).dotc(b, b));
      const double excess =
          norms[1] == 0.0 ? 0 : std::sqrt(norms[0].real() / norms[1].real()) / tolerance(Index(key.first));
      report = {0, 1, excess * problem_.plan.solver.tolerance, excess <= 1};
      if (absorption_ == Absorption::by_dissipation) absorption = sector.absorption(std::move(x));
      sums.push_back(packed(space, b + r, precision_));
    } else {
      sums.push_back(packed(space, 2.0 * b, precision_));
    }
    results.emplace_back(to_dataset(report)).set({"absorption", "um^2", ""}, absorption);
  }

  const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
  const auto& [modes, solved] = family_of(Index(bundle.front().first));
  std::vector<const void*> left, right;
  for (const Index mode : std::span(modes).first(solved))
    left.push_back(solutions.values(key_of_mode(mode), "solution").data());
  for (const std::vector<double>& sum : sums) right.push_back(sum.data());
  const Matrix products = transposed_product(left, right, round_up(size, HostKernels::granule), precision_,
                                             problem_.far_field.sampling.kernels, problem_.context.threads);
  for (Index j = 0; j < products.columns; ++j) {
    std::vector<Complex> column(solved);
    for (Index i = 0; i < solved; ++i) column[i] = products(i, j);
    results[j].set({"overlaps", "1", ""}, {Axis::counting("mode", solved)}, column);
  }
  return results;
}

ReciprocalWaves::Answer ReciprocalWaves::solve(Observer& observer, CheckpointStore& checkpoints) const {
  const Context& context = problem_.context;
  const Index count = modes_.waves().count();
  const int lanes = problem_.concurrent_solves();
  const Index solves =
      std::transform_reduce(families_.begin(), families_.end(), Index{0}, std::plus{}, std::mem_fn(&Family::solved));
  const Index width = block_width(problem_, solves);
  const Index workers = Index(context.job.total(lanes));
  const auto lanes_bytes =
      double(lanes) * 3 * sizeof(CVec3) * double(problem_.particle.voxels.total);  // for one column
  const Index room =
      context.job.all(lanes_bytes * corrected_at_once < problem_.spare_bytes / 3) ? corrected_at_once : 4;
  const Index apart = std::clamp<Index>(solves / (4 * workers), 1, room / 4);  // their fields are still made together
  std::vector<TaskPool::Bundle> rough, all;
  for (const auto& [modes, solved] : families_) {
    rough.append_range(bundles_of_modes(std::span(modes).first(solved), width > 1 ? width : apart));
    all.append_range(bundles_of_modes(modes, std::min(room, ceil_div(count, workers))));
  }
  std::ranges::stable_sort(rough, {},
                           [&](const TaskPool::Bundle& bundle) { return tolerance(Index(bundle.front().first)); });

  constexpr double share_of_solving = 0.8;
  TaskPool solving(context, checkpoints,
                   fmt::format("rough modes {} {:.3g} {} {}", count, residual_, complex_bytes(precision_),
                               usable_folding(problem_) != nullptr),
                   {lanes},
                   [&](const TaskPool::Bundle& bundle, int /*lane*/) { return solve_roughly(bundle, width > 1); });
  const DatasetPack& solutions = solving.results();
  solving.complete(
      rough, [&](auto /*done*/) { observer.progressed(share_of_solving * double(solutions.size()) / double(solves)); });
  if (checkpoints.wants_last()) solving.save(true);
  CheckpointStore none;  // what follows is quick to repeat
  TaskPool correcting(context, none, "", {lanes},
                      [&](const TaskPool::Bundle& bundle, int /*lane*/) { return correct(bundle, solutions); });
  const DatasetPack& corrections = correcting.results();
  correcting.complete(all, [&](auto /*done*/) {
    observer.progressed(std::lerp(share_of_solving, 1.0, double(corrections.size()) / double(count)));
    if (checkpoints.is_due()) solving.save(false);
  });

  // The far field of the dipoles P in harmonic i is -i k^3 times the sum of P with the conjugate standing wave.
  Answer answer{Matrix(count, count), {}, {}};
  const Complex half{0, -cube(problem_.far_field.k) / 2};
  double absorption = 0;
  for (const auto& [modes, solved] : families_) {
    for (const Index j : modes) {
      const Dataset correction = corrections.at(key_of_mode(j));
      answer.solves.absorb(solves_of(correction));
      if (solutions.contains(key_of_mode(j))) answer.solves.absorb(solves_of(solutions.at(key_of_mode(j))));
      absorption += correction.value("absorption") / (8 * pi);
      for (const auto& [i, product] : std::views::zip(modes, correction.at("overlaps").complex_values())) {
        const Complex phase = SphericalWaves::mode(j).phase() * std::conj(SphericalWaves::mode(i).phase());
        answer.far(j, i) += half * phase * product;
        answer.far(i, j) += half * std::conj(phase) * product;
      }
    }
  }
  if (absorption_ != Absorption::by_difference) answer.mean_absorption = absorption;
  return answer;
}

}  // namespace aureole
