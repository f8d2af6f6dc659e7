#include "api/collector.hpp"

#include <utility>

#include "results/convergence.hpp"
#include "results/observable.hpp"

namespace aureole {
namespace {

/// Nobody knows how many grids a refinement will take, so each gets this part of the progress that is left.
constexpr double share_of_rest = 0.2;

}  // namespace

Collector::Collector(const Job& job, Observer& next, std::atomic<double>& progress)
    : simulation_(job.first()), next_(next), progress_(progress) {
  if (job.points() == nullptr && simulation_->config().refinement) grid_share_ = share_of_rest;
}

void Collector::add_voxels() {
  const Voxels voxels = solid_voxels(simulation_->plan().particle, simulation_->context().ranks);
  voxels.for_each({0, voxels.count}, [&](Index, const Int3& cell, int domain) {
    outcome_.voxels.insert(outcome_.voxels.end(), {int(cell.x), int(cell.y), int(cell.z), domain + 1});
  });
}

void Collector::solving(Polarization polarization, std::span<const CVec3> polarizabilities) {
  next_.solving(polarization, polarizabilities);
  residuals_ = &outcome_.residuals[ending_of(polarization).substr(1)];
}

void Collector::started(Guess chosen, double residual) {
  next_.started(chosen, residual);
  residuals_->push_back(residual);
}

void Collector::stepped(Index iteration, double residual, const std::function<Vector()>& solution) {
  next_.stepped(iteration, residual, solution);
  residuals_->push_back(residual);
  const Plan& plan = simulation_->plan();
  const double own = std::clamp(plan.solver.fraction_done(residuals_->front(), residual), 0.0, 1.0);
  progressed((double(outcome_.residuals.size() - 1) + own) / double(plan.polarizations.size()));
}

void Collector::regridded(const std::shared_ptr<const Simulation>& simulation) {
  grid_start_ += grid_share_;
  grid_share_ = share_of_rest * (1 - grid_start_);
  progressed(0);
  simulation_ = simulation;
  outcome_.residuals.clear();
  next_.regridded(simulation);
}

void Collector::progressed(double fraction) {
  progress_ = std::max<double>(progress_, grid_start_ + grid_share_ * fraction);
}

Outcome Collector::finish(Dataset results) {
  const Config& config = simulation_->config();
  const bool is_final = config.prognosis || (results.swept_axes == 0 && !config.discretisation);
  for (const auto* list : {is_final ? &simulation_->plan().warnings : &simulation_->job_warnings(),
                           &simulation_->hardware().notices, &std::as_const(results).warnings}) {
    for (const std::string& warning : *list) {
      if (std::ranges::count(outcome_.warnings, warning) == 0) outcome_.warnings.push_back(warning);
    }
  }
  outcome_.converged = config.prognosis || solves_of(results).converged;
  outcome_.results = std::move(results);
  return std::move(outcome_);
}

}  // namespace aureole
