#include "jobs/reciprocal_waves.hpp"

#include <algorithm>
#include <bit>
#include <map>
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
/// The dipoles give only the mean, so each direction's absorption stays a difference down to this share.
constexpr double faint_absorption = 1e-4;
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

Space& space_of(Problem& problem) {
  Folding* const folding = usable_folding(problem);
  return folding != nullptr ? folding->space() : problem.space;
}

const BlockAlgebra* algebra_of(Problem& problem) {
  const Folding* const folding = usable_folding(problem);
  return folding != nullptr ? folding->block_algebra() : problem.backend.block_algebra();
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

Vector unpacked(Space& space, std::span<const double> numbers, Precision precision) {
  std::vector<Complex> values(space.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = precision == Precision::fp64 ? Complex{numbers[2 * i], numbers[2 * i + 1]}
                                             : Complex(std::bit_cast<std::complex<float>>(numbers[i]));
  }
  Vector x = space.make(Precision::fp64);
  space.write(values, x);
  return x;
}

TaskPool::Key key_of_mode(Index mode) { return {double(mode), 0}; }

SolveReport solves_of_modes(const DatasetPack& results, Index count) {
  SolveReport sum;
  for (Index mode = 0; mode < count; ++mode) {
    if (results.contains(key_of_mode(mode))) sum.absorb(solves_of(results.at(key_of_mode(mode))));
  }
  return sum;
}

std::vector<TaskPool::Bundle> bundles_of_modes(std::span<const Index> modes, Index width) {
  return TaskPool::bundled(modes | std::views::transform(key_of_mode) | std::ranges::to<std::vector>(), width);
}

}  // namespace

/// The system for the waves of one bundle: on their class of a symmetric particle if it can be, else on the whole.
class ReciprocalWaves::Sector final : public LinearSystem {
 public:
  Sector(Problem& problem, const WaveBasis& modes, const TaskPool::Bundle& bundle, const Frame& frame)
      : problem_(problem),
        folding_(usable_folding(problem)),
        no_light_(make_source(problem, Vector{})),
        whole_(problem, {problem.plan, frame, Polarization::y, Damping::forward}, *no_light_, {}) {
    const Int3 symmetry = modes.symmetry(Index(bundle.front().first));
    whole_.parity = {int(symmetry.x), int(symmetry.y)};
    while (folding_ != nullptr && folding_->signs(number_) != symmetry) ++number_;
    sides = modes.real_fields(bundle | std::views::keys | std::views::transform([](double key) { return Index(key); }) |
                                  std::ranges::to<std::vector>(),
                              folding_, number_);
    for (Vector& b : sides) whole_.roots(Precision::fp64).multiply_in(space(), b, b, 1, nullptr);
  }

  Space& space() override { return space_of(problem_); }
  Vector right_side() override { return space().clone(sides[chosen]); }
  std::unique_ptr<Operator> matrix(Precision precision) override { return confined(whole_.matrix(precision)); }
  std::unique_ptr<Operator> preconditioner(Preconditioner kind, Precision precision) override {
    return kind == Preconditioner::none ? nullptr : confined(whole_.preconditioner(kind, precision));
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

/// The rough solutions. They stay where they were made if all workers can reach them there. Otherwise they travel in
/// the results of their tasks, as they do in a checkpoint.
class ReciprocalWaves::Solutions {
 public:
  Solutions(const ReciprocalWaves& waves, DatasetPack& results)
      : problem_(waves.problem_), precision_(waves.precision_), results_(results) {
    for (const auto& [modes, solved] : waves.families_) {
      for (const Index mode : std::span(modes).first(solved)) places_.emplace(mode, std::ssize(places_));
    }
    if (problem_.context.job.size() > 1 || !problem_.backend.lanes_share_vectors() || algebra_of(problem_) == nullptr)
      return;
    Space& space = space_of(problem_);
    kept_ = space.make_lasting(std::ssize(places_), precision_);
    DatasetPack reports;
    for (const auto [mode, place] : places_) {
      if (!has(mode)) continue;
      space.run(Pass().set(kept_[place], from_results(mode)));
      reports.add(key_of_mode(mode), to_dataset(solves_of(results.at(key_of_mode(mode)))));
    }
    results = std::move(reports);
    problem_.backend.finish();  // other threads will use them
  }

  bool has(Index mode) const { return results_.contains(key_of_mode(mode)); }

  /// `result` is that of the mode's task. Other threads may use the solution once this one's work has finished.
  void put(Index mode, const Combination& x, Dataset& result) {
    if (kept_.empty()) return add_to(result, x);
    space_of(problem_).run(Pass().set(kept_[places_.at(mode)], x));
  }

  Vector get(Index mode, Precision precision) const {
    Space& space = space_of(problem_);
    return kept_.empty() ? space.clone(from_results(mode), precision) : space.clone(kept_[places_.at(mode)], precision);
  }

  /// X^T V, for the solutions of a family.
  Matrix overlaps(const Family& family, const Block& v) const {
    if (family.solved == 0) return {0, std::ssize(v)};
    if (!kept_.empty())
      return algebra_of(problem_)->overlaps(std::span(kept_).subspan(places_.at(family.modes.front()), family.solved),
                                            v);
    std::vector<std::vector<double>> copies;
    std::vector<const void*> left, right;
    for (const Index mode : std::span(family.modes).first(family.solved)) left.push_back(numbers(mode).data());
    for (const Vector& column : v)
      right.push_back(copies.emplace_back(packed(space_of(problem_), column, precision_)).data());
    return transposed_product(left, right,
                              std::ssize(copies.front()) * Index(sizeof(double)) / complex_bytes(precision_),
                              precision_, problem_.far_field.sampling.kernels, problem_.context.threads);
  }

  void save(const std::string& name, CheckpointStore& checkpoints, bool last) const {
    DatasetPack with_solutions;
    for (const auto& [mode, place] : places_) {
      if (kept_.empty() || !has(mode)) continue;
      Dataset result = results_.at(key_of_mode(mode));
      add_to(result, kept_[place]);
      with_solutions.add(key_of_mode(mode), result);
      if (with_solutions.size() == 1) with_solutions.reserve(results_.size(), key_of_mode(mode));
    }
    checkpoints.save(
        PackEntries(name, kept_.empty() ? results_ : with_solutions, problem_.context.job.is_root()).entries(), last);
  }

 private:
  std::span<const double> numbers(Index mode) const { return results_.values(key_of_mode(mode), "solution"); }
  Vector from_results(Index mode) const { return unpacked(space_of(problem_), numbers(mode), precision_); }
  void add_to(Dataset& result, const Combination& x) const {
    std::vector<double> numbers = packed(space_of(problem_), x, precision_);
    const Axis axis = Axis::counting("number", std::ssize(numbers));
    result.set({"solution", "1", ""}, {axis}, std::move(numbers));
  }

  Problem& problem_;
  Precision precision_;
  const DatasetPack& results_;
  std::map<Index, Index> places_;  // by mode; those of a family follow each other
  Block kept_;                     // empty if they travel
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
  const double least_share = by_direction ? faint_absorption : weak_absorption;
  const bool has_difference = conserves_energy(problem) && expected_absorption_share(problem.particle) >= least_share;
  const PolarizabilityModel& model = problem.plan.polarizability;
  if (model.kind == PolarizabilityKind::cldr || model.depends_on_polarization()) return std::nullopt;
  if ((by_direction || model.depends_on_direction()) && !is_clear && !has_difference) return std::nullopt;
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
  const double least = absorption == Absorption::by_difference ? faint_absorption : weak_absorption;
  const double share = std::clamp(expected_absorption_share(problem.particle), least, ample_absorption);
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
  if (problem_.plan.polarizability.depends_on_direction()) {
    constexpr double fall_of_terms = 0.02, for_each_term = 0.4;
    cost *= 1 + for_each_term * std::floor(std::log(problem_.plan.solver.tolerance) / std::log(fall_of_terms));
  }
  const Folding* const folding = usable_folding(problem_);
  return cost / (folding != nullptr ? folding->classes() : 1);
}

std::vector<Dataset> ReciprocalWaves::solve_roughly(const TaskPool::Bundle& bundle, const Frame& frame, Start start,
                                                    Solutions& solutions) const {
  Sector sector(problem_, modes_, bundle, frame);
  Space& space = sector.space();
  SolverPlan plan = problem_.plan.solver;
  const SolverStage& stage = plan.stages.front();
  const auto goal = [&](std::size_t j) { return tolerance(Index(bundle[j].first)); };

  constexpr double margin = 0.95;  // for the drift of the recurrence
  std::vector<double> units;
  BlockSolution block;
  if (start == Start::block && bundle.size() > 1) {
    Block b;
    for (const Vector& side : sector.sides) {
      units.push_back(margin * goal(b.size()) * std::sqrt(space.norm2(side)));
      b.push_back(space.clone((units.back() > 0 ? 1 / units.back() : 0) * side, stage.precision));
    }
    const auto matrix = sector.matrix(stage.precision);
    const auto preconditioner = sector.preconditioner(stage.preconditioner, stage.precision);
    block =
        block_cocg({space, *algebra_of(problem_), *matrix, preconditioner.get()}, std::move(b), plan.max_iterations);
  }
  plan.max_iterations -= block.steps;
  std::vector<Dataset> results;
  for (std::size_t j = 0; j < bundle.size(); ++j) {
    const auto mode = Index(bundle[j].first);
    const bool has_start = start == Start::earlier;
    Vector x = has_start ? solutions.get(mode, Precision::fp64)
                         : space.clone(units.empty() ? Combination() : units[j] * block.x[j], Precision::fp64);
    SolveReport report{block.steps, block.steps};
    if (!block.converged) {
      SolverMonitor silent;
      sector.chosen = j;
      plan.tolerance = margin * goal(j);
      report.absorb(aureole::solve(sector, plan, units.empty() && !has_start ? Guess::zero : Guess::given, x, silent));
    }
    report.residual = 0;  // until the correction finds it
    solutions.put(mode, x, results.emplace_back(to_dataset(report)));
  }
  problem_.backend.finish();
  return results;
}

/// Gives x_i^T (b_j + r_j) for each mode j of the bundle and each solved mode i of its family.
std::vector<Dataset> ReciprocalWaves::correct(const TaskPool::Bundle& bundle, const Frame& frame,
                                              const Solutions& solutions) const {
  Sector sector(problem_, modes_, bundle, frame);
  Space& space = sector.space();
  const auto matrix = sector.matrix(precision_);
  std::vector<Dataset> results;
  Block sums;
  for (const auto& [key, b] : std::views::zip(bundle, sector.sides)) {
    const auto mode = Index(key.first);
    SolveReport report;
    double absorption = 0;
    if (solutions.has(mode)) {
      Vector product = space.make(precision_), r = space.make(Precision::fp64);
      matrix->apply(solutions.get(mode, precision_), product);
      const auto norms = space.run(Pass().set(r, b - product).dotc(r, r).dotc(b, b));
      const double excess = norms[1] == 0.0 ? 0 : std::sqrt(norms[0].real() / norms[1].real()) / tolerance(mode);
      report = {0, 1, excess * problem_.plan.solver.tolerance, excess <= 1};
      if (absorption_ == Absorption::by_dissipation)
        absorption = sector.absorption(solutions.get(mode, Precision::fp64));
      sums.push_back(space.clone(b + r, precision_));
    } else {
      sums.push_back(space.clone(2.0 * b, precision_));
    }
    b = {};
    results.emplace_back(to_dataset(report)).set({"absorption", "um^2", ""}, absorption);
  }

  const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
  const Matrix products = solutions.overlaps(family_of(Index(bundle.front().first)), sums);
  const Index solved = products.rows;
  for (Index j = 0; j < products.columns; ++j) {
    std::vector<Complex> column(solved);
    for (Index i = 0; i < solved; ++i) column[i] = products(i, j);
    results[j].set({"overlaps", "1", ""}, {Axis::counting("mode", solved)}, column);
  }
  return results;
}

ReciprocalWaves::Tasks ReciprocalWaves::tasks() const {
  Communicator& job = problem_.context.job;
  const int lanes = problem_.concurrent_solves();
  Tasks tasks;
  for (const Family& family : families_) tasks.solves += family.solved;
  const Index width = width_for_waves(problem_, tasks.solves, modes_.classes()), workers = Index(job.total(lanes));
  if (width > 1) tasks.start = Start::block;
  const auto lanes_bytes = double(lanes) * 3 * sizeof(CVec3) * double(problem_.particle.voxels.total);  // of a column
  const Index room = job.all(lanes_bytes * corrected_at_once < problem_.spare_bytes / 3) ? corrected_at_once : 4;
  const Index apart = std::clamp<Index>(tasks.solves / (4 * workers), 1, room / 4);  // which share their set-up
  for (const auto& [modes, solved] : families_) {
    tasks.to_solve.append_range(bundles_of_modes(std::span(modes).first(solved), width > 1 ? width : apart));
    tasks.to_correct.append_range(bundles_of_modes(modes, std::min(room, ceil_div(modes_.waves().count(), workers))));
  }
  std::ranges::stable_sort(tasks.to_solve, {},
                           [&](const TaskPool::Bundle& bundle) { return tolerance(Index(bundle.front().first)); });
  return tasks;
}

ReciprocalWaves::Answer ReciprocalWaves::solve(Observer& observer, CheckpointStore& checkpoints) const {
  constexpr double share_of_solving = 0.8;
  const Context& context = problem_.context;
  const Index count = modes_.waves().count();
  const TaskPool::Lanes lanes{problem_.concurrent_solves()};
  const Tasks work = tasks();
  const std::string name = fmt::format("rough waves {} {} {:.3g} {} {}", count, work.solves, residual_,
                                       complex_bytes(precision_), usable_folding(problem_) != nullptr);
  Unsaved unsaved(checkpoints);  // the pools do not have all that a checkpoint needs
  std::optional<Solutions> solutions;
  Answer answer;
  const auto solve_from = [&](Start start) {
    return [&, start](const TaskPool::Bundle& bundle, int /*lane*/) {
      return solve_roughly(bundle, answer.far.next_frame(), start, *solutions);
    };
  };
  const auto advance_to = [&](double fraction) {
    if (answer.far.terms().empty()) observer.progressed(fraction);
    if (checkpoints.is_due()) solutions->save(name, checkpoints, false);
  };

  TaskPool solving(context, unsaved, "", lanes, solve_from(work.start));
  DatasetPack& reports = solving.results() = checkpoints.recall_pack(name);
  const bool varies = problem_.plan.polarizability.depends_on_direction(), has_resumed = reports.size() > 0;
  solutions.emplace(*this, reports);
  solving.complete(work.to_solve,
                   [&](auto /*done*/) { advance_to(share_of_solving * double(reports.size()) / double(work.solves)); });
  if (checkpoints.wants_last()) solutions->save(name, checkpoints, true);
  answer.solves = solves_of_modes(reports, count);

  for (double terms = 1; answer.holds && double(answer.far.terms().size()) < terms;) {
    if (varies && (terms > 1 || has_resumed)) {  // a checkpoint's solutions may be for any frame
      TaskPool shifting(context, unsaved, "", lanes, solve_from(Start::earlier));
      shifting.complete(work.to_solve, [&](auto /*done*/) { advance_to(share_of_solving); });
      reports = std::move(shifting.results());
      answer.solves.absorb(solves_of_modes(reports, count));
    }
    TaskPool correcting(context, unsaved, "", lanes, [&](const TaskPool::Bundle& bundle, int /*lane*/) {
      return correct(bundle, answer.far.next_frame(), *solutions);
    });
    correcting.complete(work.to_correct, [&](auto /*done*/) {
      advance_to(std::lerp(share_of_solving, 1.0, double(correcting.results().size()) / double(count)));
    });
    add_to(answer, correcting.results());
    if (varies) terms = answer.far.terms_for(problem_.plan.solver.tolerance);
    answer.holds = terms <= WaveAnswers::most_terms;
  }
  return answer;
}

/// The far field of the dipoles P in harmonic i is -i k^3 times the sum of P with the conjugate standing wave.
void ReciprocalWaves::add_to(Answer& answer, const DatasetPack& corrections) const {
  Matrix far(modes_.waves().count(), modes_.waves().count());
  const Complex half{0, -cube(problem_.far_field.k) / 2};
  double absorption = 0;
  for (const auto& [modes, solved] : families_) {
    for (const Index j : modes) {
      const Dataset correction = corrections.at(key_of_mode(j));
      answer.solves.absorb(solves_of(correction));
      absorption += correction.value("absorption") / (8 * pi);
      for (const auto& [i, product] : std::views::zip(modes, correction.at("overlaps").complex_values())) {
        const Complex phase = SphericalWaves::mode(j).phase() * std::conj(SphericalWaves::mode(i).phase());
        far(j, i) += half * phase * product;
        far(i, j) += half * std::conj(phase) * product;
      }
    }
  }
  answer.far.add(std::move(far));
  if (absorption_ != Absorption::by_difference) answer.mean_absorption = absorption;
}

}  // namespace aureole
