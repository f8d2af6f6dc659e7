#include "jobs/many_sources.hpp"

#include "jobs/orientation_sampler.hpp"
#include "observables/great_circles.hpp"
#include "results/combine.hpp"
#include "results/convergence.hpp"
#include "system/block_solve.hpp"
#include "system/warm_start.hpp"
#include "tuning/result_memory.hpp"

namespace aureole {
namespace {

/// Light from the side or off the axis leaves no symmetry, so all three Euler angles need their nodes.
std::vector<OrientationRule::Listed> all_orientations(const Problem& problem) {
  const LightConfig& light = problem.config.light;
  if (!light.average) return {{light.orientation.value_or(Orientation{}), 1}};
  const OrientationRule& rule = *light.average;
  if (!rule.listed.empty()) return rule.listed;
  using AngleNodes = std::vector<Node>;
  const auto last_stage = [](const AngleRule& angle) {
    AngleNodes nodes;
    for (const double weight : weights_of(angle)) nodes.push_back({angle.angle(std::ssize(nodes)), weight});
    return nodes;
  };
  std::array<AngleNodes, 3> angles;
  if (rule.automatic) {
    // A power is of second order in the field, and so is what a lens gathers of it.
    const int top = 2 * band_limit(problem.far_field.k * circumradius(problem.far_field.sampling), 1) + 2;
    for (int turn = 0; turn <= top; ++turn) angles[0].push_back({360.0 * turn / (top + 1), 1.0 / (top + 1)});
    for (const auto [point, weight] : gauss_rule(top / 2 + 1))
      angles[1].push_back({std::acos(2 * point) / degree, weight});
    angles[2] = angles[0];
  } else {
    angles = {last_stage(rule.alpha), last_stage(rule.beta), last_stage(rule.gamma)};
  }
  std::vector<OrientationRule::Listed> all;
  for (const Node& alpha : angles[0]) {
    for (const Node& beta : angles[1]) {
      for (const Node& gamma : angles[2])
        all.push_back({{alpha.point, beta.point, gamma.point}, alpha.weight * beta.weight * gamma.weight});
    }
  }
  return all;
}

class RememberedStart final : public SolveHooks {
 public:
  RememberedStart(Problem& problem, std::string light) : problem_(problem), light_(std::move(light)) {}

  Vector start(Damping damping, LinearSystem& system, SolveReport& spent) override {
    current_ = fmt::format("{} {}", light_, int(damping));
    return problem_.history->guess(current_, system, problem_.plan.solver, spent);
  }
  void finished(const Vector& x, LinearSystem& system, const SolveReport& report) override {
    problem_.history->keep(current_, x, system, problem_.plan.solver, report);
  }

 private:
  Problem& problem_;
  std::string light_, current_;
};

}  // namespace

ManySources::ManySources(Problem& problem, Observables observables, Observer& observer, CheckpointStore& checkpoints)
    : problem_(problem),
      observables_(std::move(observables)),
      observer_(observer),
      checkpoints_(checkpoints),
      orientations_(all_orientations(problem)),
      pool_(problem.context, checkpoints, "sources", {problem.concurrent_solves()},
            [this](const TaskPool::Bundle& keys, int /*lane*/) { return solve(keys); }) {}

std::vector<Dataset> ManySources::solve(const TaskPool::Bundle& keys) const {
  std::vector<Dataset> samples(keys.size());
  const auto make = [&](Index i) {
    const auto task = Index(keys[i].first);
    const Index light = task / std::ssize(orientations_), turn = task % std::ssize(orientations_);
    return std::make_unique<Solution>(
        problem_, in_particle_frame(lights_[light].frame, orientations_[turn].orientation), polarization_);
  };
  const auto take = [&](Index i, const Solution& solved, const SolveReport& report) {
    samples[i] = observables_.measure(solved);
    samples[i].erase_if([](const Array& array) { return array.rule == Rule::amplitude; });
    samples[i].merge(to_dataset(report), ending_of(polarization_));
    gather_voxels(samples[i], problem_.context.ranks);
  };
  if (problem_.history != nullptr && keys.size() == 1 && keys.front().first < remembered_lights) {
    const std::unique_ptr<Solution> solution = make(0);
    solution->solver.overshoot = problem_.history->overshoot();
    RememberedStart hooks(problem_,
                          fmt::format("{} of {}{}", keys.front().first, lights_.size(), ending_of(polarization_)));
    const SolveReport report = solution->solve(hooks);
    take(0, *solution, report);
  } else {
    solve_batch(problem_, {std::ssize(keys), make, take}, std::ssize(keys));
  }
  return samples;
}

std::vector<Dataset> ManySources::measure(std::span<const Lighting> lights, Index per_sum, Polarization polarization) {
  const Context& context = problem_.context;
  const Index turns = std::ssize(orientations_), count = std::ssize(lights) * turns, in_sum = per_sum * turns;
  lights_ = lights;
  polarization_ = polarization;
  const double call = calls_++;

  // Tasks are taken in parts. Each is then added to its sum and dropped, so that many images need little memory.
  DatasetPack& results = pool_.results();
  const auto sum_key = [call](Index number) { return TaskPool::Key{double(-2 - number), call}; };
  const TaskPool::Key done_key{-1, call};
  const auto [far_field, rest] = result_bytes(problem_.config, problem_.plan);
  const Index workers = Index(context.job.total(problem_.concurrent_solves())) / context.ranks.size();
  const bool has_one_matrix = in_sum == 1 || !problem_.plan.polarizability.depends_on_direction();
  const Index width = has_one_matrix ? block_width(problem_, count) : 1;
  const Index part = in_sum == 1 ? count : samples_in_part(far_field + rest, workers * ceil_div(width, 4));
  Index first = results.contains(done_key) ? Index(results.at(done_key).value("done")) : 0, finished = first;
  for (; first < count; first += part) {
    std::vector<TaskPool::Key> keys;
    for (Index task = first; task < std::min(first + part, count); ++task) keys.emplace_back(double(task), call);
    pool_.complete(TaskPool::bundled(keys, width), [&](std::span<const TaskPool::Key> done) {
      observer_.progressed(double(finished += std::ssize(done)) / double(count));
    });
    std::map<Index, Dataset> sums;
    for (const TaskPool::Key& key : keys) {
      const auto task = Index(key.first);
      const auto [sum, is_new] = sums.try_emplace(task / in_sum);
      if (is_new && results.contains(sum_key(sum->first))) sum->second = results.at(sum_key(sum->first));
      add_weighted(sum->second, lights[task / turns].weight * orientations_[task % turns].weight, results.at(key));
    }
    Dataset done;
    done.set({"done", "1", "Tasks in the sums"}, double(first + std::ssize(keys)));
    keys.insert(keys.end(), {done_key, sum_key(sums.begin()->first)});
    results.erase(keys);
    results.add(done_key, done);
    for (const auto& [number, sum] : sums) results.add(sum_key(number), sum);
  }
  std::vector<Dataset> sums;
  for (Index number = 0; number < count / in_sum; ++number) {
    sums.push_back(results.at(sum_key(number)));
    solves_.absorb(solves_of(sums.back(), ending_of(polarization)));
  }
  if (checkpoints_.wants_last()) pool_.save(true);
  return sums;
}

}  // namespace aureole
