#include "fixture.hpp"
#include "linalg/block_algebra.hpp"
#include "solvers/block_cocg.hpp"
#include "solvers/driver.hpp"

namespace aureole {
namespace {

class DenseOperator final : public Operator {
 public:
  DenseOperator(Space& space, Matrix matrix, Index* block_products = nullptr)
      : space_(space), matrix_(std::move(matrix)), block_products_(block_products) {}

  void apply(const Vector& x, Vector& y) override { multiply(matrix_, x, y); }
  void apply_block(const Block& x, Block& y) override {
    if (block_products_ != nullptr) ++*block_products_;
    Operator::apply_block(x, y);
  }
  void apply_transposed(const Vector& x, Vector& y) override { multiply(transposed(matrix_), x, y); }
  bool is_symmetric() const override { return matrix_.values == transposed(matrix_).values; }

 private:
  void multiply(const Matrix& matrix, const Vector& x, Vector& y) const {
    Matrix column(matrix.columns, 1);
    column.values = values_of(space_, x);
    space_.run(Pass().set(y, vector_of(space_, (matrix * column).values)));
  }

  Space& space_;
  Matrix matrix_;
  Index* block_products_;
};

Matrix near_identity(Index size, bool symmetric, Random& random) {
  Matrix matrix(size, size);
  matrix.values = random.numbers(size * size);
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < size; ++j) matrix(i, j) = symmetric && j < i ? matrix(j, i) : 0.07 * matrix(i, j);
    matrix(i, i) += 1;
  }
  return matrix;
}

/// Twelve voxels with a dense matrix. It keeps the driver's reasons for changing course.
struct DenseSystem final : LinearSystem, SolverMonitor {
  static constexpr Index size = 36;

  explicit DenseSystem(bool symmetric)
      : a(near_identity(size, symmetric, random)), p(near_identity(size, symmetric, random)), b(random.numbers(size)) {}

  Space& space() override { return backend->space(); }
  Vector right_side() override { return vector_of(space(), b); }
  std::unique_ptr<Operator> matrix(Precision /*precision*/) override {
    return std::make_unique<DenseOperator>(space(), a);
  }
  std::unique_ptr<Operator> preconditioner(Preconditioner /*kind*/, Precision /*precision*/) override {
    return std::make_unique<DenseOperator>(space(), p);
  }
  void changed_course(const std::string& reason) override { reasons.push_back(reason); }

  /// Of a solution, against the inverse by elimination.
  double error_of(const Vector& x) {
    Matrix column(size, 1);
    column.values = b;
    return relative_error(values_of(space(), x), (inverted(a).value() * column).values);
  }
  double error_after(std::vector<SolverStage> stages) {
    Vector x = space().make(Precision::fp64);
    EXPECT_TRUE(solve(*this, {std::move(stages), 1e-10, 3000}, Guess::zero, x, *this).converged);
    return error_of(x);
  }

  Random random{1};
  Scene scene{{3, 2, 2}, 12, random, 1};
  std::unique_ptr<Backend> backend = scene.host();
  Matrix a, p;
  std::vector<Complex> b;
  std::vector<std::string> reasons;
};

TEST(Solvers, AllSolveASymmetricSystemInBothPrecisions) {
  for (const MethodEntry& method : all_methods()) {
    for (const Precision precision : {Precision::fp64, Precision::fp32}) {
      DenseSystem system(true);
      EXPECT_LT(system.error_after({{&method, precision}}), 1e-9) << method.name;
      if (method.preconditioning == Preconditioning::none) continue;
      EXPECT_LT(system.error_after({{&method, precision, Preconditioner::circulant}}), 1e-9) << method.name;
    }
  }
}

/// Restarts from the true residual would hide a wrong recurrence from the last test.
TEST(Solvers, EachReportsItsTrueResidualAndEndsWithinTheOrderOfTheMatrix) {
  for (const MethodEntry& entry : all_methods()) {
    for (const bool preconditioned : {false, true}) {
      if (preconditioned && entry.preconditioning != Preconditioning::own) continue;
      DenseSystem system(true);
      Space& space = system.space();
      DenseOperator a(space, system.a), p(space, system.p);
      const Vector b = system.right_side();
      Vector x = space.clone({}, Precision::fp64), r = space.clone(b), product = space.make(Precision::fp64);
      const auto method = entry.make({space, a, preconditioned ? &p : nullptr, x, r, 0});
      const bool minimises = entry.name == "cocr" || entry.name == "csym" || entry.name == "cgnr";
      double last = std::sqrt(space.norm2(b));
      for (Index step = 0; step < DenseSystem::size + 4 && last > 1e-7; ++step) {
        const double reported = std::sqrt(method->step().norm2);
        method->settle();
        a.apply(x, product);
        EXPECT_NEAR(reported, std::sqrt(space.norm2(space.clone(b - product, Precision::fp64))), 1e-11) << entry.name;
        EXPECT_TRUE(!minimises || reported <= last) << entry.name;
        last = reported;
      }
      EXPECT_LE(last, 1e-7) << entry.name;
    }
  }
}

TEST(Solvers, SolveOrRefuseASystemWithoutSymmetry) {
  DenseSystem system(false);
  for (const char* name : {"bcgs2", "bicgstab", "cgnr"})
    EXPECT_LT(system.error_after({{&method_named(name)}}), 1e-9) << name;
  EXPECT_LT(system.error_after({{&method_named("bicgstab"), Precision::fp32, Preconditioner::circulant}}), 1e-9);
  for (const char* name : {"bicg", "cocr", "csym", "qmr", "qmr2"})
    EXPECT_THROW(system.error_after({{&method_named(name)}}), Error) << name;
}

TEST(Solvers, CgnrRescuesABreakdownWithoutSymmetry) {
  DenseSystem system(false);
  std::ranges::fill(system.b, 0);
  system.b[0] = 1;
  system.a(0, 0) = 0;  // so b^H A b, the first denominator of BiCGStab, is zero
  system.a(0, 1) = 1;
  system.a(1, 0) = -1;
  EXPECT_LT(system.error_after({{&method_named("bicgstab")}}), 1e-9);
  ASSERT_FALSE(system.reasons.empty());
  EXPECT_TRUE(system.reasons.front().starts_with("breakdown"));
}

TEST(Solvers, TheNextStageTakesOverFromOneThatStalls) {
  struct Idle final : Method {
    explicit Idle(const Krylov& krylov) : norm2(krylov.space.norm2(krylov.r)) {}
    Step step() override { return Step::advanced(norm2); }
    double norm2;
  };
  const MethodEntry idle{"idle", "", 2, Preconditioning::none, 10, construct<Idle>};
  DenseSystem system(true);
  EXPECT_LT(system.error_after({{&idle}, {&method_named("qmr")}}), 1e-9);
  ASSERT_EQ(system.reasons.size(), 1);
  EXPECT_NE(system.reasons.front().find("qmr"), std::string::npos);
}

TEST(Solvers, ACorrectionThatOverflowsIsDroppedAndALastStageThatStallsGivesUp) {
  struct Overflowing final : Method {
    explicit Overflowing(const Krylov& krylov) { krylov.space.run(Pass().set(krylov.x, HUGE_VAL * krylov.r)); }
    Step step() override { return Step::advanced(HUGE_VAL); }
  };
  const MethodEntry overflowing{"overflowing", "", 2, Preconditioning::none, 10, construct<Overflowing>};
  DenseSystem system(true);
  EXPECT_LT(system.error_after({{&overflowing, Precision::fp32}, {&method_named("qmr")}}), 1e-9);
  EXPECT_EQ(system.reasons.size(), 1);
  Vector x = system.space().make(Precision::fp64);
  const SolveReport report = solve(system, {{{&overflowing, Precision::fp32}}, 1e-10, 3000}, Guess::zero, x, system);
  EXPECT_FALSE(report.converged);
  EXPECT_NEAR(report.residual, 1, 1e-12);
}

TEST(Solvers, BlockCocgTakesOneBlockProductAStepAndNeedsSymmetry) {
  for (const bool symmetric : {true, false}) {
    DenseSystem system(symmetric);
    Space& space = system.space();
    Index products = 0;
    DenseOperator matrix(space, system.a, &products);
    constexpr double tolerance = 1e-10;
    std::vector<std::vector<Complex>> sides;
    Block b;
    for (int j = 0; j < 4; ++j) {
      sides.push_back(system.random.numbers(DenseSystem::size));
      b.push_back(space.clone(1 / tolerance * vector_of(space, sides.back()), Precision::fp64));
    }
    const BlockSolution solution =
        block_cocg({space, *system.backend->block_algebra(), matrix, nullptr}, std::move(b), 100);
    EXPECT_EQ(products, solution.steps);
    EXPECT_EQ(solution.steps > 0, symmetric);
    for (std::size_t j = 0; symmetric && j < sides.size(); ++j) {
      system.b = sides[j];
      EXPECT_LT(system.error_of(space.clone(tolerance * solution.x[j], Precision::fp64)), 1e-9);
    }
  }
}

}  // namespace
}  // namespace aureole
