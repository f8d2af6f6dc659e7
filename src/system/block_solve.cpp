#include "system/block_solve.hpp"

#include <utility>

#include "solvers/block_cocg.hpp"

namespace aureole {
namespace {

using Solutions = std::vector<std::unique_ptr<Solution>>;

class HeadStart final : public SolveHooks {
 public:
  explicit HeadStart(Vector x) : x_(std::move(x)) {}
  Vector start(Damping /*damping*/, LinearSystem& /*system*/, SolveReport& /*spent*/) override {
    return std::exchange(x_, {});
  }

 private:
  Vector x_;
};

/// Solutions in the first stage's precision, for the driver to check and finish. `units` gets the scale of each.
BlockSolution solve_block(Problem& problem, const Solutions& solutions, std::vector<double>& units) {
  const SolverStage& stage = problem.plan.solver.stages.front();
  ScaledSystem& first = solutions.front()->system();
  Block b;
  for (const auto& solution : solutions) {
    if (solution->system().parity != first.parity) first.distrust_symmetry();
    const Vector side = solution->system().right_side();
    units.push_back(std::sqrt(problem.space.norm2(side)) * stage.goal(1, solution->solver.tolerance));
    b.push_back(problem.space.clone((units.back() > 0 ? 1 / units.back() : 0) * side, stage.precision));
  }
  const auto matrix = first.matrix(stage.precision);
  const auto preconditioner = stage.preconditioner == Preconditioner::none
                                  ? nullptr
                                  : first.preconditioner(stage.preconditioner, stage.precision);
  return block_cocg({problem.space, *problem.backend.block_algebra(), *matrix, preconditioner.get()}, std::move(b),
                    solutions.front()->solver.max_iterations);
}

}  // namespace

Index block_width(const Problem& problem, Index solves) {
  const Context& context = problem.context;
  // Ranks may differ in their threads, but all must cut the same bundles.
  const Index lanes = ceil_div(Index(context.job.total(problem.concurrent_solves())), context.job.size());
  const Index workers = context.job.size() / context.ranks.size() * lanes;
  constexpr double bytes_per_voxel = 6 * 3 * sizeof(Complex);  // in each column: its field, and 5 vectors of the method
  const double column = bytes_per_voxel * double(problem.particle.voxels.total) / context.ranks.size();
  const Index width = std::min({problem.plan.solver.block_width, ceil_div(solves, workers),
                                Index(problem.spare_bytes / 4 / (column * double(lanes)))});
  constexpr Index narrowest = 4;
  return context.job.all(width >= narrowest && problem.backend.block_algebra() != nullptr) ? width : 1;
}

/// A block pays by finding resonances for all its columns at once. A class has about x^2 / classes of them. With more
/// than a block can find in its steps, it took up to three times the products of single solves, which are smoothed.
Index width_for_waves(const Problem& problem, Index solves, Index classes) {
  constexpr double most_resonances = 40;
  return square(problem.particle.size_parameter()) < most_resonances * double(classes) ? block_width(problem, solves)
                                                                                       : 1;
}

void solve_batch(Problem& problem, const Batch& batch, Index width) {
  for (Index number = 0, blocks = ceil_div(batch.count, width); number < blocks; ++number) {
    const Range part = even_share(batch.count, blocks, number);
    Solutions solutions;
    for (Index i = part.begin; i < part.end; ++i) solutions.push_back(batch.make(i));
    std::vector<double> units;
    BlockSolution block = part.size() > 1 ? solve_block(problem, solutions, units) : BlockSolution{};
    for (Index j = 0; j < part.size(); ++j) {
      const auto solution = std::move(solutions[j]);
      solution->solver.max_iterations -= block.steps;
      HeadStart hooks(units.empty() ? Vector{} : problem.space.clone(units[j] * block.x[j], Precision::fp64));
      SolveReport report = solution->solve(hooks);
      report.absorb({block.steps, block.steps});
      batch.take(part.begin + j, *solution, report);
    }
  }
}

}  // namespace aureole
