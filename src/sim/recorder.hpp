#pragma once

#include <map>

#include "sim/excitation.hpp"
#include "sim/journal.hpp"
#include "sim/observer.hpp"
#include "sim/solution_history.hpp"

namespace aureole {

/// Passes a solve's progress on, and saves its solution, with those before it, when the journal asks.
class Recorder final : public SolverMonitor {
 public:
  Recorder(Problem& problem, Observer& observer, Journal& journal)
      : problem_(problem), observer_(observer), journal_(journal) {
    // A checkpoint is replaced as the run goes on, so all that it holds is read now.
    const Voxels& voxels = problem.particle.voxels;
    for (const Polarization polarization : problem.plan.polarizations) {
      std::vector<double> numbers =
          journal.recall(name(polarization), {6 * voxels.first, 6 * (voxels.first + voxels.count)});
      if (problem.context.ranks.total(double(numbers.size())) > 0) solutions_[polarization] = std::move(numbers);
    }
  }

  SolveReport solve(Excitation& excitation) {
    current_ = excitation.polarization;
    Vector start;
    if (auto saved = solutions_.extract(current_))
      start = problem_.upload({reinterpret_cast<const Complex*>(saved.mapped().data()), saved.mapped().size() / 2});
    const bool last = current_ == problem_.plan.polarizations.back();
    SolutionHistory* const history = problem_.history;
    SolveReport report;
    if (history != nullptr) start = history->guess(current_, excitation, report);
    Vector solution;
    report.absorb(excitation.solve(*this, std::move(start), [&](const Vector& x) {
      if (history != nullptr) solution = problem_.space.clone(x);
      // Without a planned checkpoint only a signal can ask for one, and a short solve is quicker to repeat than to
      // keep.
      constexpr double long_run = 2;
      const bool worth_keeping = journal_.is_planned() ||
                                 problem_.context.ranks.total(problem_.context.timer.elapsed() > long_run ? 1 : 0) > 0;
      if (last ? journal_.wants_last() : worth_keeping && history == nullptr) keep(x);
      if (last && journal_.wants_last()) save(true);
    }));
    if (history != nullptr) history->keep(current_, std::move(solution), report.iterations);
    return report;
  }

  void started(Guess chosen, double residual) override { observer_.started(chosen, residual); }
  void changed_course(const std::string& reason) override { observer_.changed_course(reason); }
  void stepped(Index iteration, double residual, const std::function<Vector()>& solution) override {
    observer_.stepped(iteration, residual, solution);
    if (!journal_.is_due()) return;
    keep(solution());
    save(false);
    solutions_.erase(current_);
  }

 private:
  static std::string name(Polarization polarization) { return "x" + suffix(polarization); }

  void keep(const Vector& x) {
    const std::vector<Complex> values = problem_.space.read(x);
    const auto* numbers = reinterpret_cast<const double*>(values.data());
    solutions_[current_].assign(numbers, numbers + 2 * values.size());
  }

  void save(bool last) {
    std::vector<Journal::Entry> entries;
    for (const auto& [polarization, numbers] : solutions_) entries.push_back({name(polarization), numbers});
    journal_.save(entries, last);
  }

  Problem& problem_;
  Observer& observer_;
  Journal& journal_;
  Polarization current_ = Polarization::y;
  std::map<Polarization, std::vector<double>> solutions_;
};

}  // namespace aureole
