#include "api/collector.hpp"

#include <iterator>
#include <sstream>

#include "io/section.hpp"
#include "results/convergence.hpp"
#include "results/observable.hpp"

namespace aureole {
namespace {

class NumberCells final : public Cells {
 public:
  explicit NumberCells(double* first) : next_(first) {}
  void general(double value) override { *next_++ = value; }
  void fixed(double value) override { general(value); }
  void scientific(double value, int /*digits*/) override { general(value); }
  void spelt(double value, std::string_view /*text*/) override { general(value); }
  void end_row() override {}

 private:
  double* next_;
};

}  // namespace

void Collector::add(const Rows& rows) {
  const Context& context = simulation_->context();
  const PhaseTimer::Scope scope(context.timer, Phase::output);
  NumberTable& table = outcome_.tables[rows.name.substr(0, rows.name.find('.'))];
  std::istringstream heading(rows.heading);
  table.columns.assign(std::istream_iterator<std::string>(heading), {});
  table.values.resize(rows.count * table.columns.size());
  context.threads.for_ranges(rows.count, 4096, [&](Range part) {
    NumberCells cells(&table.values[part.begin * table.columns.size()]);
    rows.produce(part, cells);
  });
}

void Collector::add_voxels() {
  const Particle& particle = simulation_->plan().particle;
  particle.voxels.for_each({0, particle.voxels.count}, [&](Index, const Int3& cell, int material) {
    outcome_.voxels.insert(outcome_.voxels.end(),
                           {int(cell.x), int(cell.y), int(cell.z), particle.domain_of(material) + 1});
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
  progress_ =
      std::max<double>(progress_, (double(outcome_.residuals.size() - 1) + own) / double(plan.polarizations.size()));
}

Outcome Collector::finish(const Dataset& results) {
  const Config& config = simulation_->config();
  const bool is_final = config.prognosis || (results.swept_axes == 0 && !config.discretisation);
  for (const auto* list : {is_final ? &simulation_->plan().warnings : &simulation_->job_warnings(),
                           &simulation_->hardware().notices, &results.warnings})
    outcome_.warnings.insert(outcome_.warnings.end(), list->begin(), list->end());
  outcome_.converged = config.prognosis || solves_of(results).converged;
  if (config.prognosis) return std::move(outcome_);
  for (const Rows& rows : tables_of(results)) add(rows);
  if (results.swept_axes > 0) return std::move(outcome_);
  for (const std::string& ending : section_endings(config, simulation_->plan())) {
    outcome_.cross_sections[ending.empty() ? "average" : ending.substr(1)] = {results.value("Cext" + ending),
                                                                              results.value("Cabs" + ending)};
    if (config.light.average) continue;
    for (const Rows& rows : voxel_tables(results, ending)) add(rows);
    for (const Rows& rows : near_field_tables(results, ending)) add(rows);
  }
  if (const Array* t_matrix = results.find("t_matrix"))
    outcome_.t_matrix.assign(t_matrix->complex_values().begin(), t_matrix->complex_values().end());
  return std::move(outcome_);
}

}  // namespace aureole
