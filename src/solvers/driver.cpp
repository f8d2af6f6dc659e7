#include "solvers/driver.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/error.hpp"
#include "solvers/by_classes.hpp"

namespace aureole {
namespace {

/// What single precision can take off a residual before its recurrence parts from the truth.
constexpr double single_precision_reach = 2e-6;

/// What rounding in a single-precision product may hide of a residual, as a share of |x| + |b|. The rest of its error
/// only adds to the residual that is measured.
constexpr double single_precision_doubt = 4e-7;
/// As shares of the tolerance: up to the first a residual may pass with that doubt added in squares, and up to the
/// second a run may start from it.
constexpr double doubt_for_passing = 0.6, doubt_for_going_on = 0.25;

/// Below this a residual is the rounding of b, and iterating on it can only do harm.
constexpr double rounding_level = 3e-16;

/// Steps in which the residual must halve, where another stage could take over. `bench/cases/solver.tsv` has the
/// problems that it is fitted to.
constexpr Index patience_before_fallback = 400;

/// The matrix as a method sees it: A, or A P with a preconditioner from the right. It counts the products;
/// one with each class makes one in all.
class IteratedMatrix final : public Operator {
 public:
  /// `scratch` is of use only with a `right` factor, which may be null.
  IteratedMatrix(Operator& matrix, Operator* right, Vector scratch, Index& products)
      : matrix_(matrix), right_(right), scratch_(std::move(scratch)), products_(products), own_(products) {}

  void apply(const Vector& x, Vector& y) override {
    matrix_.apply(right_factor_times(x), y);
    count();
  }
  void apply_transposed(const Vector& x, Vector& y) override {
    matrix_.apply_transposed(x, right_ != nullptr ? scratch_ : y);
    if (right_ != nullptr) right_->apply_transposed(scratch_, y);
    count();
  }
  bool is_symmetric() const override { return right_ == nullptr && matrix_.is_symmetric(); }

  std::unique_ptr<Operator> on_class(Folding& folding, int number) override {
    auto matrix = matrix_.on_class(folding, number),
         right = right_ != nullptr ? right_->on_class(folding, number) : nullptr;
    if (!matrix || (right_ != nullptr && !right)) return nullptr;
    auto result = std::make_unique<IteratedMatrix>(
        *matrix, right.get(), right ? folding.space().make(scratch_.precision) : Vector{}, products_);
    result->owned_ = {std::move(matrix), std::move(right)};
    return result;
  }

  /// Valid until the next product.
  const Vector& right_factor_times(const Vector& x) {
    if (right_ == nullptr) return x;  // NOLINT(bugprone-return-const-ref-from-parameter)
    right_->apply(x, scratch_);
    return scratch_;
  }

 private:
  /// Classes may step side by side, and the first to get here counts.
  void count() {
    Index before = own_++;
    std::atomic_ref(products_).compare_exchange_strong(before, own_);
  }

  Operator &matrix_, *right_;
  std::array<std::unique_ptr<Operator>, 2> owned_;  // those two, for a class
  Vector scratch_;
  Index &products_, own_;
};

/// Tells when the residual has stopped falling.
class StallWatch {
 public:
  /// With a fallback at hand the residual must keep halving; without one any new minimum will do.
  StallWatch(double residual, Index patience, bool has_fallback)
      : first_(residual), mark_(residual), patience_(patience), has_fallback_(has_fallback) {}

  bool stalled_at(double residual) {
    ++steps_;
    if (residual < (has_fallback_ ? mark_ / 2 : mark_)) {
      mark_ = residual;
      marked_at_ = steps_;
    }
    return steps_ - marked_at_ > (has_fallback_ ? std::max(patience_before_fallback, 2 * marked_at_) : patience_);
  }

  /// Whether a quick descent has stopped dead. In single precision rounding can do that to a recurrence, and a restart
  /// then goes on as quickly as before. A slow descent has plateaus of its own, from which a restart would lose ground.
  bool has_lost_its_way() const {
    constexpr Index quick_steps = 40, least_pause = 10;
    constexpr double deep_fall = 1e-3;
    return marked_at_ <= quick_steps && mark_ <= deep_fall * first_ &&
           steps_ - marked_at_ > std::max(least_pause, marked_at_ / 2);
  }

 private:
  double first_, mark_;
  Index patience_, steps_ = 0, marked_at_ = 0;
  bool has_fallback_;
};

class Driver {
 public:
  Driver(LinearSystem& system, const SolverPlan& plan, Vector& x, SolverMonitor& monitor)
      : system_(system), space_(system.space()), plan_(plan), x_(x), monitor_(monitor) {}

  SolveReport run(Guess guess) {
    auto stage = plan_.stages.begin();
    start(guess, *stage);
    Index escape_steps = 2;
    for (int fruitless = 0; unfinished() && fruitless < 3;) {
      const double before = report_.residual;
      const bool has_fallback = stage + 1 != plan_.stages.end();
      const End end = cycle(*stage, plan_.max_iterations, has_fallback);
      if (!unfinished()) break;
      if (!end.breakdown.empty()) {
        monitor_.changed_course(fmt::format("breakdown in {}: {} vanished; restarting after {} steps of CGNR",
                                            stage->method->name, end.breakdown, escape_steps));
        const Index iterations = report_.iterations;
        cycle({&method_named("cgnr")}, iterations + escape_steps, false);
        if (report_.iterations == iterations) break;
        if (report_.residual > before / 2) escape_steps *= 2;
      } else if (end.stalled || report_.residual > std::max(before / 2, 2 * plan_.tolerance)) {
        system_.distrust_symmetry();
        if (has_fallback) monitor_.changed_course("the residual stalled; going on with " + (++stage)->description());
        if (!has_fallback) ++fruitless;
      } else if (report_.residual > 0.99 * before) {
        ++fruitless;
      }
    }
    report_.converged = report_.residual <= plan_.tolerance;
    return report_;
  }

 private:
  struct End {
    std::string_view breakdown = {};
    bool stalled = false;
  };

  bool unfinished() const {
    return report_.residual > std::max(plan_.tolerance, rounding_level) && report_.iterations < plan_.max_iterations;
  }

  void start(Guess guess, const SolverStage& stage) {
    r_ = system_.right_side();
    b_norm_ = std::sqrt(space_.norm2(r_));
    if (!std::isfinite(b_norm_)) throw Error("the incident field or a polarizability is not finite");
    if (b_norm_ == 0) guess = Guess::zero;
    if (guess == Guess::right_side || guess == Guess::better_of_both) space_.run(Pass().set(x_, r_));
    if (guess != Guess::zero) measure_residual(stage, std::move(r_));
    if (guess == Guess::better_of_both) {
      guess = report_.residual > 1 ? Guess::zero : Guess::right_side;
      if (guess == Guess::zero) space_.run(Pass().set(r_, x_));
    }
    if (guess == Guess::zero) {
      space_.run(Pass().set(x_, {}));
      report_.residual = b_norm_ > 0 ? 1 : 0;
    }
    monitor_.started(guess, report_.residual);
  }

  /// `b` may be a right side that is at hand.
  void measure_residual(const SolverStage& stage, Vector b = {}) {
    if (stage.precision == Precision::fp32) {
      const double doubt = single_precision_doubt * (1 + std::sqrt(space_.norm2(x_)) / b_norm_);
      if (doubt <= doubt_for_passing * plan_.tolerance) {
        take_residual(Precision::fp32, std::exchange(b, {}));
        report_.residual = std::hypot(report_.residual, doubt);
        if (report_.residual <= plan_.tolerance || doubt <= doubt_for_going_on * plan_.tolerance) return;
      }
    }
    take_residual(Precision::fp64, std::move(b));
  }

  void take_residual(Precision precision, Vector b) {
    r_ = {};
    Vector product = space_.make(precision);
    if (precision == x_.precision) {
      system_.matrix(precision)->apply(x_, product);
    } else {
      system_.matrix(precision)->apply(space_.clone(x_, precision), product);
    }
    ++report_.products;
    r_ = b.storage ? std::move(b) : system_.right_side();
    report_.residual = std::sqrt(space_.run(Pass().set(r_, r_ - product).dotc(r_, r_))[0].real()) / b_norm_;
    if (!std::isfinite(report_.residual))
      throw Error("the residual is not finite after {} iterations", report_.iterations);
  }

  /// One run of a method from the true residual to the next.
  End cycle(const SolverStage& stage, Index last_iteration, bool has_fallback) {
    const End end = iterate(stage, std::min(last_iteration, plan_.max_iterations), has_fallback);
    measure_residual(stage);
    return end;
  }

  End iterate(const SolverStage& stage, Index last_iteration, bool has_fallback) {
    const bool single = stage.precision == Precision::fp32;
    const auto matrix = system_.matrix(stage.precision);
    const auto preconditioner = stage.preconditioner == Preconditioner::none
                                    ? system_.plain_preconditioner(stage.precision)
                                    : system_.preconditioner(stage.preconditioner, stage.precision);
    if (stage.method->takes == Matrices::symmetric && !is_symmetric(*matrix, preconditioner.get()))
      throw Error("-iter {} needs a symmetric matrix, which this problem lacks; use bicgstab", stage.method->name);
    const bool from_right = preconditioner && stage.method->preconditioning == Preconditioning::from_right;

    // In these two cases the method finds a correction e to x, from the residual scaled to unit norm.
    const bool indirect = single || from_right;
    const double scale = indirect ? report_.residual * b_norm_ : 1;
    if (indirect) r_ = space_.clone(1 / scale * r_, stage.precision);
    Vector e = indirect ? space_.clone({}, stage.precision) : Vector{};
    IteratedMatrix counted(*matrix, from_right ? preconditioner.get() : nullptr,
                           from_right ? space_.make(stage.precision) : Vector{}, report_.products);

    const double target = stage.goal(report_.residual, plan_.overshoot * plan_.tolerance);
    Krylov krylov{space_,
                  counted,
                  from_right ? nullptr : preconditioner.get(),
                  indirect ? e : x_,
                  r_,
                  square(target * b_norm_ / scale),
                  stage.uses_folding() ? system_.folding() : nullptr};
    const bool joins_classes = stage.folds && krylov.folding != nullptr && krylov.folding->joins_classes();
    auto method = joins_classes ? nullptr : by_classes(*stage.method, krylov);
    if (!stage.folds) krylov.folding = nullptr;
    if (!method) method = stage.method->make(krylov);
    const auto solution = [&] {
      method->settle();
      return indirect ? x_ + scale * counted.right_factor_times(e) : Combination(x_);
    };
    StallWatch watch(report_.residual, stage.method->patience, has_fallback);
    End end;
    while (report_.iterations < last_iteration && !end.stalled) {
      const Step step = method->step();
      end.breakdown = step.breakdown;
      if (!step.breakdown.empty()) break;
      const double residual = std::sqrt(step.norm2) * scale / b_norm_;
      if (!std::isfinite(residual))
        return {.stalled = true};  // a correction is dropped; a spoilt x fails its next check
      monitor_.stepped(++report_.iterations, residual, [&] { return space_.clone(solution(), Precision::fp64); });
      if (residual <= target) break;
      end.stalled = watch.stalled_at(residual);
      if (single && watch.has_lost_its_way()) break;
    }
    if (const Combination x = solution(); indirect) space_.run(Pass().set(x_, x));
    return end;
  }

  LinearSystem& system_;
  Space& space_;
  const SolverPlan& plan_;
  Vector& x_;
  SolverMonitor& monitor_;
  Vector r_;
  double b_norm_ = 0;
  SolveReport report_;
};

}  // namespace

std::string SolverStage::description() const {
  constexpr std::array preconditioners{"no", "circulant", "strongly damped circulant"};
  return fmt::format("{}, {} precision, {} preconditioner", method->name,
                     precision == Precision::fp32 ? "mixed" : "double",
                     preconditioners.at(std::size_t(preconditioner)));
}

double SolverStage::goal(double residual, double tolerance) const {
  return std::max(rounding_level, precision == Precision::fp32
                                      ? std::max(0.95 * tolerance, single_precision_reach * residual)
                                      : tolerance);
}

Precision SolverStage::check_precision(double amplification, double tolerance) const {
  return single_precision_doubt * (1 + amplification) <= doubt_for_going_on * tolerance ? precision : Precision::fp64;
}

void SolveReport::absorb(const SolveReport& other) {
  iterations += other.iterations;
  products += other.products;
  residual = std::max(residual, other.residual);
  converged = converged && other.converged;
}

SolveReport solve(LinearSystem& system, const SolverPlan& plan, Guess guess, Vector& x, SolverMonitor& monitor) {
  return Driver(system, plan, x, monitor).run(guess);
}

}  // namespace aureole
