#pragma once

#include <map>

#include "jobs/checkpoint_store.hpp"
#include "jobs/observer.hpp"
#include "results/observable.hpp"
#include "system/kept_solutions.hpp"
#include "system/warm_start.hpp"

namespace aureole {

/// Passes a solve's progress on, and saves its solution, with those before it, when a checkpoint is due.
class SolveCheckpointer final : public SolveHooks {
 public:
  SolveCheckpointer(Problem& problem, Observer& observer, CheckpointStore& checkpoints)
      : problem_(problem), observer_(observer), checkpoints_(checkpoints) {
    // A checkpoint is replaced as the run goes on, so all that it holds is read now.
    const Voxels& voxels = problem.particle.voxels;
    for (const Polarization polarization : problem.plan.polarizations) {
      for (const Damping damping : dampings_of(problem.particle)) {
        last_ = name(polarization, damping);
        std::vector<double> numbers = checkpoints.recall(last_, {6 * voxels.first, 6 * (voxels.first + voxels.count)});
        if (problem.context.ranks.any(!numbers.empty())) solutions_[last_] = std::move(numbers);
      }
    }
  }

  SolveReport solve(Solution& solution) {
    polarization_ = solution.polarization;
    parity_ = solution.system().parity;
    if (problem_.history != nullptr) solution.solver.overshoot = problem_.history->overshoot();
    return solution.solve(*this);
  }

  /// Returns work(), for long work after a solve. If a signal cuts that short, the solutions are saved.
  auto unless_stopped(auto work) {
    try {
      return work();
    } catch (const Cancelled&) {
      if (checkpoints_.is_due()) save(false);
      throw;
    }
  }

  Vector start(Damping damping, LinearSystem& system, SolveReport& spent) override {
    current_ = name(polarization_, damping);
    if (const auto& kept = problem_.config.kept) {
      if (Vector x = kept->recall(problem_, current_, parity_); x.storage) return x;
    }
    if (problem_.history != nullptr) return problem_.history->guess(current_, system, problem_.plan.solver, spent);
    const auto saved = solutions_.extract(current_);
    if (!saved) return {};
    return problem_.upload({reinterpret_cast<const Complex*>(saved.mapped().data()), saved.mapped().size() / 2});
  }

  void finished(const Vector& x, LinearSystem& system, const SolveReport& report) override {
    if (const auto& kept = problem_.config.kept) kept->keep(problem_, current_, parity_, x);
    if (problem_.history != nullptr) return problem_.history->keep(current_, x, system, problem_.plan.solver, report);
    // Without a planned checkpoint only a signal can ask for one, and a short solve is quicker to repeat than to keep.
    constexpr double long_run = 2;
    const bool worth_keeping =
        checkpoints_.is_planned() || problem_.context.ranks.any(problem_.context.timer.elapsed() > long_run);
    const bool last = current_ == last_;
    const bool work_follows = !last || !problem_.config.wanted.near_field.points.empty();
    if (checkpoints_.wants_last() || (work_follows && worth_keeping)) keep(x);
    if (last && checkpoints_.wants_last()) save(true);
  }

  void started(Guess chosen, double residual) override { observer_.started(chosen, residual); }
  void changed_course(const std::string& reason) override { observer_.changed_course(reason); }
  void stepped(Index iteration, double residual, const std::function<Vector()>& solution) override {
    observer_.stepped(iteration, residual, solution);
    if (!checkpoints_.is_due()) return;
    keep(solution());
    save(false);
    solutions_.erase(current_);
  }

 private:
  static std::string name(Polarization polarization, Damping damping) {
    return std::string("x-") + ending_of(polarization).back() + (damping == Damping::reversed ? " reversed" : "");
  }

  void keep(const Vector& x) {
    const std::vector<Complex> values = problem_.space.read(x);
    const auto* numbers = reinterpret_cast<const double*>(values.data());
    solutions_[current_].assign(numbers, numbers + 2 * values.size());
  }

  void save(bool last) {
    std::vector<CheckpointStore::Entry> entries;
    entries.reserve(solutions_.size());
    for (const auto& [solve, numbers] : solutions_) entries.push_back({solve, numbers});
    checkpoints_.save(entries, last);
  }

  Problem& problem_;
  Observer& observer_;
  CheckpointStore& checkpoints_;
  Polarization polarization_ = Polarization::y;
  Parity parity_;
  std::string current_, last_;  // names of solves
  std::map<std::string, std::vector<double>> solutions_;
};

}  // namespace aureole
