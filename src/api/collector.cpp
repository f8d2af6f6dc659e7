#include "api/collector.hpp"

#include <iterator>
#include <sstream>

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
  const Context& context = simulation_.context();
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
  const Particle& particle = simulation_.plan().particle;
  particle.voxels.for_each({0, particle.voxels.count}, [&](Index, const Int3& cell, int material) {
    outcome_.voxels.insert(outcome_.voxels.end(),
                           {int(cell.x), int(cell.y), int(cell.z), particle.domain_of(material) + 1});
  });
}

void Collector::solving(Polarization polarization, std::span<const CVec3> polarizabilities) {
  next_.solving(polarization, polarizabilities);
  residuals_ = &outcome_.residuals[suffix(polarization).substr(1)];
}

void Collector::started(Guess chosen, double residual) {
  next_.started(chosen, residual);
  residuals_->push_back(residual);
}

void Collector::stepped(Index iteration, double residual, const std::function<Vector()>& solution) {
  next_.stepped(iteration, residual, solution);
  residuals_->push_back(residual);
  const Plan& plan = simulation_.plan();
  const double own = std::clamp(plan.solver.fraction_done(residuals_->front(), residual), 0.0, 1.0);
  progress_ =
      std::max<double>(progress_, (double(outcome_.residuals.size() - 1) + own) / double(plan.polarizations.size()));
}

void Collector::voxel_values(VoxelQuantity quantity, Polarization polarization, std::span<const double> values) {
  next_.voxel_values(quantity, polarization, values);
  add(voxel_table(quantity, polarization, values, simulation_.plan().particle));
}

void Collector::near_field(Polarization polarization, std::span<const NearField> fields) {
  next_.near_field(polarization, fields);
  add(near_field_table(polarization, simulation_.config().wanted.near_field.points, fields));
}

Outcome Collector::finish(const Result& result) {
  for (const Rows& rows : tables_of(result)) add(rows);
  for (const auto& [name, sections] : result.cross_sections)
    outcome_.cross_sections[name.empty() ? "average" : name.substr(1)] = {sections.extinction, sections.absorption};
  outcome_.converged = result.solves.converged;
  outcome_.t_matrix = result.t_matrix.values;
  for (const auto* list : {&simulation_.plan().warnings, &simulation_.hardware().notices, &result.warnings})
    outcome_.warnings.insert(outcome_.warnings.end(), list->begin(), list->end());
  return std::move(outcome_);
}

}  // namespace aureole
