#include "results/convergence.hpp"

#include <algorithm>

namespace aureole {

Dataset to_dataset(const SolveReport& report) {
  Dataset results;
  const auto add = [&](const char* name, const char* meaning, Rule rule, double value) {
    results.set({name, "1", meaning, rule, Goal::none, false}, value);
  };
  add("iterations", "Iterations of the solver", Rule::count, double(report.iterations));
  add("products", "Products with the matrix", Rule::count, double(report.products));
  add("residual", "Largest true relative residual", Rule::worst, report.residual);
  add("status", "0 ok, 1 unconverged, 2 failed", Rule::worst,
      double(report.converged ? Status::ok : Status::unconverged));
  return results;
}

SolveReport solves_of(const Dataset& results, const std::string& ending) {
  const auto values = [&](const char* name) -> const std::vector<double>& { return results.at(name + ending).values; };
  SolveReport total;
  for (std::size_t i = 0; i < values("status").size(); ++i) {
    if (std::isnan(values("status")[i])) continue;  // another part of the job has this point
    total.absorb({Index(values("iterations")[i]), Index(values("products")[i]), values("residual")[i],
                  values("status")[i] == double(Status::ok)});
  }
  return total;
}

void add_solves(Dataset& results, SolveReport more) {
  if (results.contains("status")) more.absorb(solves_of(results));
  results.merge(to_dataset(more));
}

Dataset to_dataset(const Quadrature& quadrature, const std::string& name) {
  const RombergReport& report = quadrature.report;
  std::vector<double> items{double(report.evaluations), double(report.unconverged_inner), report.relative_error,
                            double(!report.converged)};
  for (const AngleRule& rule : {quadrature.outer, quadrature.inner}) {
    items.insert(items.end(), {rule.min, rule.max, double(rule.min_stage), double(rule.last_stage), rule.tolerance,
                               double(rule.ends_equivalent), double(rule.periodic)});
  }
  Dataset results;
  const Axis axis = Axis::counting("quadrature_item", std::ssize(items));
  results.set({std::string(quadrature_prefix) + name, "1", "The numbers of the file log_" + name, Rule::worst,
               Goal::none, false},
              {axis}, std::move(items));
  return results;
}

Quadrature quadrature_of(const Array& array) {
  const std::vector<double>& items = array.values;
  const auto rule_at = [&](std::size_t i) {
    return AngleRule{items.at(i),     items.at(i + 1),      int(items.at(i + 2)), int(items.at(i + 3)),
                     items.at(i + 4), items.at(i + 5) != 0, items.at(i + 6) != 0};
  };
  return {rule_at(4), rule_at(11), {Index(items.at(0)), Index(items.at(1)), items.at(2), items.at(3) == 0}};
}

}  // namespace aureole
