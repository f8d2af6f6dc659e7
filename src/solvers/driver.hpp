// Runs a method to a tolerance on the true residual, and changes course when it stalls or breaks down.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "solvers/method.hpp"

namespace aureole {

enum class Preconditioner { none, circulant, damped_circulant };

/// A x = b. Operators are asked for when needed and dropped after use, so a system may save memory by rebuilding them.
class LinearSystem {
 public:
  virtual ~LinearSystem() = default;
  virtual Space& space() = 0;
  virtual Vector right_side() = 0;
  virtual std::unique_ptr<Operator> matrix(Precision precision) = 0;
  virtual std::unique_ptr<Operator> preconditioner(Preconditioner kind, Precision precision) = 0;
  /// What stands in for no preconditioner, if anything must.
  virtual std::unique_ptr<Operator> plain_preconditioner(Precision /*precision*/) { return nullptr; }
  virtual Folding* folding() { return nullptr; }
  /// Later operators must not count on a symmetry of the vectors, which rounding may have broken.
  virtual void distrust_symmetry() {}
};

struct SolverStage {
  const MethodEntry* method;
  Precision precision = Precision::fp64;
  Preconditioner preconditioner = Preconditioner::none;
  bool folds = false;  ///< Whether the classes of a symmetric particle are solved for side by side.
  /// Whether the light excites one class, to which the method may then keep without a change to its iterates.
  bool keeps_to_class = false;

  bool uses_folding() const { return folds || keeps_to_class; }
  std::string description() const;
  /// The residual that one run should aim for, from this one on.
  double goal(double residual, double tolerance) const;
  /// The precision in which b - A x is safe to take after a run, where |x| is this many times |b|.
  Precision check_precision(double amplification, double tolerance) const;
};

struct SolverPlan {
  std::vector<SolverStage> stages;  ///< Each takes over when the one before stalls.
  double tolerance;                 ///< On |b - A x| / |b|.
  Index max_iterations;
  Index block_width = 1;            ///< The most right sides of one matrix to start on together.
  bool rebuilds_operators = false;  ///< To save memory, each is freed after its use.
  bool inverts_slab = false;        ///< Whether the circulant is one only along x and y; see ConvolutionSpec::slab.
  /// A solve that has to iterate at all aims for this share of the tolerance, as others will be built on its solution.
  double overshoot = 1;

  double fraction_done(double first_residual, double residual) const {
    return std::log(residual / first_residual) / std::log(tolerance / first_residual);
  }
};

enum class Guess {
  zero,
  right_side,
  better_of_both,
  given,
};

class SolverMonitor {
 public:
  virtual ~SolverMonitor() = default;
  virtual void started(Guess /*chosen*/, double /*residual*/) {}
  /// `solution` computes the current x, at the cost of a vector.
  virtual void stepped(Index /*iteration*/, double /*residual*/, const std::function<Vector()>& /*solution*/) {}
  virtual void changed_course(const std::string& /*reason*/) {}
};

struct SolveReport {
  Index iterations = 0, products = 0;
  double residual = 0;  ///< |b - A x| / |b| by a product, with what its rounding may hide.
  bool converged = true;

  /// Counts add up and the worst residual stands.
  void absorb(const SolveReport& other);
};

/// x must have full precision, and is only read for a given guess.
SolveReport solve(LinearSystem& system, const SolverPlan& plan, Guess guess, Vector& x, SolverMonitor& monitor);

}  // namespace aureole
