#include "jobs/mean_gradients.hpp"

#include <bit>

#include "gradients/differentiator.hpp"
#include "jobs/orientation_mean.hpp"
#include "jobs/solution_sampler.hpp"
#include "observables/great_circles.hpp"
#include "results/convergence.hpp"

namespace aureole {
namespace {

/// Over a whole turn about the beam, a cross section for Y or X has the mean that unpolarized light has at any one
/// angle. Restates the objectives so, if all their arrays are cross sections.
bool restate_for_one_turn(std::vector<LinearObjective>& objectives) {
  std::vector<LinearObjective> restated = objectives;
  for (LinearObjective& objective : restated) {
    for (const auto& [name, weights] : std::exchange(objective.weights, {})) {
      const std::string stem = name.ends_with("_Y") || name.ends_with("_X") ? name.substr(0, name.size() - 2) : name;
      constexpr std::array cross_sections{"Cext", "Cabs", "Csca", "Csca_whole"};
      if (!std::ranges::contains(cross_sections, stem) && !needs_no_solution(stem)) return false;
      objective.weights.try_emplace(stem, 1).first->second.front() += weights.front();
    }
  }
  objectives = std::move(restated);
  return true;
}

}  // namespace

void add_mean_gradients(Problem& problem, Observer& observer, CheckpointStore& checkpoints, Dataset& results) {
  const Config& config = problem.config;
  OrientationRule rule = config.light.average.value();
  std::vector<LinearObjective> objectives = linear_objectives(config, results);
  const auto weighs_pattern = [](const LinearObjective& objective) {
    return std::ranges::any_of(objective.weights, [](const auto& entry) {
      return entry.first.starts_with("mueller") || entry.first.starts_with("Cbk");
    });
  };
  const Observables all(config);
  const Observables observables = std::ranges::any_of(objectives, weighs_pattern) ? all : all.beyond_far_field();

  // A power has twice the degree of the incident wave on the particle; a pattern adds that of the outgoing wave.
  double reach = problem.far_field.k * circumradius(problem.far_field.sampling);
  for (const Vec3& point : config.wanted.near_field.points)
    reach = std::max(reach, 2 * pi * length(point) / config.light.wavelength);
  const int top = observables.resolve_azimuth() ? 4 * band_limit(reach, 1) + 4 : 2 * band_limit(reach, 2) + 2;
  if (rule.automatic) rule.alpha = {.last_stage = int(std::bit_width(unsigned(top)))};
  const bool turns_fully = rule.alpha.max - rule.alpha.min == 360 && light_is_on_axis(problem);
  if (turns_fully && restate_for_one_turn(objectives)) rule.alpha.max = rule.alpha.min;

  const Differentiator differentiator(problem, std::move(objectives), results);
  const SolutionSampler sampler(problem, observables, rule.alpha,
                                [&](const auto& solutions, const Dataset& measured, const Orientation& orientation) {
                                  return differentiator.gradients(solutions, measured, orientation);
                                });
  OrientationMean averager(problem.context, sampler, problem.concurrent_solves(), observer, checkpoints, "gradients");
  Dataset mean = rule.automatic ? averager.by_gauss({}, top) : averager.by_rule(rule);
  add_solves(results, solves_of(mean));
  mean.erase_if([](const Array& array) { return !is_of_gradient(array); });
  add_gradients(results, std::move(mean));
}

}  // namespace aureole
