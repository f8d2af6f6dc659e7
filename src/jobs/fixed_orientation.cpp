#include "jobs/fixed_orientation.hpp"

#include "gradients/differentiator.hpp"
#include "jobs/solve_checkpointer.hpp"
#include "jobs/t_matrix.hpp"
#include "results/convergence.hpp"
#include "results/observable.hpp"

namespace aureole {
namespace {

/// By domain, in the user's units.
std::vector<CVec3> listed_polarizabilities(const Solution& solution) {
  const Particle& particle = solution.problem.particle;
  std::vector<CVec3> polarizabilities = solution.system().response.by_domain();
  polarizabilities.resize(particle.listed_indices().size());
  for (CVec3& alpha : polarizabilities) alpha = cube(particle.scale.side) * alpha;
  return polarizabilities;
}

}  // namespace

Dataset run_fixed_orientation(Problem& problem, Observer& observer, CheckpointStore& checkpoints) {
  const bool wants_gradient = problem.config.wanted.gradient != nullptr;
  problem.gives_by_products = observer.keeps_whole_dataset() || wants_gradient;
  if (problem.config.solver.initial_field != InitialField::automatic) problem.history = nullptr;
  SolveCheckpointer checkpointer(problem, observer, checkpoints);
  const Observables observables(problem.config);
  Dataset results = observables.describe(problem);
  std::deque<Solution> solutions;
  for (const Polarization polarization : problem.plan.polarizations) {
    if (!wants_gradient) solutions.clear();
    Solution& solution = solutions.emplace_back(problem, problem.plan.frame, polarization);
    observer.solving(polarization, listed_polarizabilities(solution));
    const SolveReport report = checkpointer.solve(solution);
    observer.solved(report);
    results.merge(checkpointer.unless_stopped([&] { return observables.measure(solution); }));
    results.merge(to_dataset(report), ending_of(polarization));
    add_solves(results, report);
    observables.derive(results);
    observer.measured(polarization, results);
    if (!observer.keeps_whole_dataset())
      results.erase_if([](const Array& array) { return array.has_axis(voxel_axis) && array.rule != Rule::per_grid; });
  }
  if (!wants_gradient) solutions.clear();
  observables.join(problem, problem.plan.frame, results);
  if (wants_gradient) {
    const auto differentiate = [&] {
      return Differentiator(problem, linear_objectives(problem.config, results), results)
          .gradients(solutions, results, {});
    };
    add_gradients(results, checkpointer.unless_stopped(differentiate));
    solutions.clear();
  }
  if (problem.config.wanted.t_matrix) add_t_matrix(problem, observer, checkpoints, results);
  return results;
}

}  // namespace aureole
