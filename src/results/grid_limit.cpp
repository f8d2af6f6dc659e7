#include "results/grid_limit.hpp"

#include "results/extrapolation.hpp"
#include "results/observable.hpp"

namespace aureole {
namespace {

/// The error that the solver leaves in a result, over its residual. `bench/defaults.py` scores both constants.
constexpr double error_per_residual = 0.6;
/// Two wave-limited grids do not show the part of the error that falls slowly. It stays below this.
constexpr double hidden_error = 1e-3;
/// Further grids of a dielectric may still hide it in their scatter, but not more than this share of the tolerance.
constexpr double hidden_share = 0.1;

bool is_continuous(const Array& array) {
  return array.rule == Rule::additive || array.rule == Rule::amplitude || array.rule == Rule::ratio;
}

std::vector<Rung> rungs_of(const Array& array, std::span<const GridResults> grids) {
  std::vector<Rung> rungs;
  for (const auto& [side, is_wave_limited, results] : grids) {
    const Array* own = results.find(array.name);
    // A grid without the others' symmetry has the whole scattering plane, whose first half is theirs.
    if (own != nullptr && own->values.size() >= array.values.size())
      rungs.push_back({side, std::span(own->values).first(array.values.size()), is_wave_limited});
  }
  return rungs;
}

/// Moves each rung's phases by whole turns to lie nearest to the finest one's. `phases` keeps them.
void unwrap(std::vector<Rung>& rungs, std::vector<std::vector<double>>& phases) {
  const std::span<const double> finest = rungs.back().numbers;
  for (Rung& rung : rungs) {
    std::vector<double>& own = phases.emplace_back(finest.size());
    for (std::size_t i = 0; i < own.size(); ++i) own[i] = finest[i] + std::remainder(rung.numbers[i] - finest[i], 360);
    rung.numbers = own;
  }
}

/// Where a grid had a point on the surface, or on its other side, the field does not follow the law of errors.
std::vector<bool> irregular_points(std::span<const GridResults> grids) {
  const Array* finest = grids.back().results.find("place");
  if (finest == nullptr) return {};
  std::vector<bool> irregular(finest->values.size());
  for (const GridResults& grid : grids) {
    const std::vector<double>& places = grid.results.at("place").values;
    for (std::size_t i = 0; i < places.size(); ++i)
      irregular[i] = irregular[i] || places[i] != finest->values[i] || places[i] == double(NearField::at_surface);
  }
  return irregular;
}

Estimate extrapolated(Convergence convergence, const Array& array, std::span<const Rung> rungs,
                      const std::vector<bool>& irregular) {
  Estimate estimate = convergence == Convergence::linear ? extrapolate(rungs) : extrapolate_quadratically(rungs);
  const bool is_at_points = array.has_axis("point") || array.has_axis("x");
  const Estimate settled = is_at_points ? settle(rungs) : Estimate{};
  for (std::size_t i = 0; i < estimate.values.size(); ++i) {
    const auto is_positive = [&](const Rung& rung) { return rung.numbers[i] > 0; };
    if (is_at_points && irregular[i * irregular.size() / estimate.values.size()]) {
      estimate.values[i] = settled.values[i];
      estimate.errors[i] = settled.errors[i];
    } else if (array.rule == Rule::additive && estimate.values[i] < 0 && std::ranges::all_of(rungs, is_positive)) {
      estimate.values[i] = 0;  // a power near a minimum may overshoot
      estimate.errors[i] = std::max(estimate.errors[i], array.values[i]);
    }
  }
  return estimate;
}

}  // namespace

Dataset grid_limit(const Config& config, std::span<const GridResults> grids) {
  Dataset limit = grids.back().results;
  const std::vector<bool> irregular = irregular_points(grids);
  double least_error = error_per_residual * config.solver.tolerance;
  const bool is_sampled = !limit.at("Cext").errors.empty();  // each array then has its own error from the orientations
  if (limit.contains("average_error") && !is_sampled) least_error += limit.value("average_error");
  if (grids.size() == 2) {
    least_error += hidden_error;
  } else if (grids.size() > 2 && convergence_of(config) == Convergence::fast) {
    least_error += std::min(hidden_error * grids.back().side / grids[1].side, hidden_share * config.refinement.value());
  }
  for (Array& array : limit.arrays) {
    std::vector<Rung> rungs = rungs_of(array, grids);
    if (!is_continuous(array) || rungs.size() < 2) continue;
    std::vector<std::vector<double>> phases;
    if (array.is_phase) unwrap(rungs, phases);
    const Convergence convergence = rungs.size() >= 3 ? convergence_of(config) : Convergence::fast;
    Estimate estimate =
        convergence == Convergence::fast ? settle(rungs) : extrapolated(convergence, array, rungs, irregular);
    for (std::size_t i = 0; i < estimate.values.size(); ++i) {
      estimate.errors[i] += least_error * std::abs(estimate.values[i]);
      if (!array.errors.empty()) estimate.errors[i] = std::hypot(estimate.errors[i], array.errors[i]);
    }
    array.values = std::move(estimate.values);
    array.errors = std::move(estimate.errors);
  }

  // Ratios and unpolarized means are made anew, so that they agree with their parts. They keep their own errors.
  std::vector<std::vector<double>> errors;
  errors.reserve(limit.arrays.size());
  for (Array& array : limit.arrays) errors.push_back(std::move(array.errors));
  Observables(config).derive(limit);
  for (std::size_t i = 0; i < errors.size(); ++i) limit.arrays[i].errors = std::move(errors[i]);
  return limit;
}

}  // namespace aureole
