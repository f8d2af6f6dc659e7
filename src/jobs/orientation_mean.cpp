#include "jobs/orientation_mean.hpp"

#include <ranges>

#include "physics/gauss_rule.hpp"
#include "results/combine.hpp"
#include "results/convergence.hpp"
#include "tuning/result_memory.hpp"

namespace aureole {
namespace {

constexpr std::array row_quantities{"Cext_Y", "Cabs_Y", "Csca_Y", "Cext_X", "Cabs_X", "Csca_X"};

/// Keys of the pool that no orientation has: the weighted sum of the list's first orientations, and their own rows.
constexpr TaskPool::Key sum_key{-1, 0}, rows_key{-2, 0};

Dataset empty_rows(std::span<const OrientationRule::Listed> listed) {
  Dataset rows;
  rows.set({"summed", "1", "Orientations in the sum"}, 0.0);
  const Axis axis = Axis::counting("orientation", std::ssize(listed));
  for (const auto& [name, angle] :
       {std::pair{"alpha", &Orientation::alpha}, {"beta", &Orientation::beta}, {"gamma", &Orientation::gamma}}) {
    std::vector<double> angles;
    for (const auto& each : listed) angles.push_back(each.orientation.*angle);
    rows.set({std::string(orientation_prefix) + name, "degree", "Euler angle", Rule::per_grid}, {axis},
             std::move(angles));
  }
  for (const char* name : row_quantities) {
    rows.set({std::string(orientation_prefix) + name, "um^2", "Cross section of each orientation"}, {axis},
             std::vector<double>(listed.size()));
  }
  return rows;
}

}  // namespace

Dataset with_average_error(Dataset mean, double relative_error) {
  mean.set(
      {"average_error", "1", "Relative error of Cext from the rule of orientations", Rule::worst, Goal::none, false},
      relative_error);
  return mean;
}

OrientationMean::OrientationMean(const Context& context, const OrientationSampler& sampler, int lanes,
                                 Observer& observer, CheckpointStore& checkpoints, const std::string& name)
    : sampler_(sampler),
      observer_(observer),
      checkpoints_(checkpoints),
      part_(samples_in_part(sampler.sample_bytes(), Index(context.job.total(lanes)) / context.ranks.size())),
      pool_(context, checkpoints, name, {lanes}, [this](const TaskPool::Bundle& keys, int /*lane*/) {
        std::vector<Orientation> orientations;
        for (const TaskPool::Key& key : keys) orientations.push_back(orientation(key));
        return sampler_.sample(orientations, width_);
      }) {}

/// A key is beta and gamma, or a number in the list.
Orientation OrientationMean::orientation(const TaskPool::Key& key) const {
  return listed_.empty() ? Orientation{0, key.first, key.second} : listed_[Index(key.first)].orientation;
}

void OrientationMean::complete(std::vector<TaskPool::Key> keys, Index expected) {
  std::erase_if(keys, [&](const TaskPool::Key& key) { return pool_.results().contains(key); });
  width_ = sampler_.width(std::ssize(keys));
  pool_.complete(TaskPool::bundled(keys, std::max<Index>(1, width_ / 2)), [&](std::span<const TaskPool::Key> done) {
    for (const TaskPool::Key& key : done) observer_.orientation_done(orientation(key));
    observer_.progressed(double(done_ += std::ssize(done)) / double(expected));
  });
}

Dataset OrientationMean::by_rule(const OrientationRule& rule) {
  return rule.listed.empty() ? by_romberg(rule) : by_list(rule.listed, true);
}

std::vector<Dataset> OrientationMean::each_of(std::span<const OrientationRule::Listed> listed) {
  listed_ = listed;
  std::vector<TaskPool::Key> keys;
  keys.reserve(listed.size());
  for (Index i = 0; i < std::ssize(listed); ++i) keys.emplace_back(double(i), 0);
  const DatasetPack& results = pool_.results();
  done_ = std::min(results.size(), std::ssize(listed));
  complete(keys, std::ssize(listed));
  if (checkpoints_.wants_last()) pool_.save(true);
  return keys | std::views::transform([&](const TaskPool::Key& key) { return results.at(key); }) |
         std::ranges::to<std::vector>();
}

/// The list is taken in parts, each summed and dropped when done, so that a long one needs little memory.
Dataset OrientationMean::by_list(std::span<const OrientationRule::Listed> listed, bool keeps_rows) {
  listed_ = listed;
  DatasetPack& results = pool_.results();
  Dataset mean = results.contains(sum_key) ? results.at(sum_key) : Dataset{};
  Dataset rows =
      results.contains(rows_key) ? results.at(rows_key) : empty_rows(listed.first(keeps_rows ? listed.size() : 0));
  for (Index first = done_ = Index(rows.value("summed")); first < std::ssize(listed);) {
    std::vector<TaskPool::Key> keys;
    for (Index i = first; i < std::min(first + part_, std::ssize(listed)); ++i) keys.emplace_back(double(i), 0);
    complete(keys, std::ssize(listed));
    for (const TaskPool::Key& key : keys) {
      Dataset sample = results.at(key);
      for (const char* name : row_quantities) {
        if (keeps_rows && sample.contains(name))
          rows.find(std::string(orientation_prefix) + name)->values[first] = sample.value(name);
      }
      add_weighted(mean, listed[first++].weight, std::move(sample));
    }
    rows.find("summed")->values = {double(first)};
    keys.insert(keys.end(), {sum_key, rows_key});
    results.erase(keys);
    results.add(sum_key, mean);
    results.add(rows_key, rows);
  }
  if (checkpoints_.wants_last()) pool_.save(true);
  rows.erase_if([&](const Array& array) { return !keeps_rows || array.name == "summed"; });
  mean.merge(std::move(rows));
  return mean;
}

Dataset OrientationMean::by_gauss(const OrientationRule& rule, int top) {
  const Index turns = Index(top * rule.gamma.max / 360) + 1;
  const bool halved = rule.beta.max == 90;
  const std::vector<Node> rings = gauss_rule(halved ? top / 4 * 2 + 2 : top / 2 + 1);
  std::vector<OrientationRule::Listed> nodes;
  for (const auto [half_cosine, weight] : std::span(rings).subspan(halved ? rings.size() / 2 : 0)) {
    for (Index turn = 0; turn < turns; ++turn) {
      nodes.push_back({{0, std::acos(2 * half_cosine) / degree, rule.gamma.max * double(turn) / double(turns)},
                       (halved ? 2 : 1) * weight / double(turns)});
    }
  }
  return with_average_error(by_list(nodes, false), 0);
}

Dataset OrientationMean::by_romberg(const OrientationRule& rule) {
  // At the poles gamma turns the particle about the same axis as alpha.
  const auto at_pole = [&](Index node) {
    return !rule.beta.is_point() && rule.alpha.max - rule.alpha.min == 360 &&
           std::fmod(rule.beta.angle(node), 180) == 0;
  };
  const auto keys_of = [&](std::span<const NodePair> nodes) {
    std::vector<TaskPool::Key> keys;
    for (const auto [outer, inner] : nodes) keys.emplace_back(rule.beta.angle(outer), rule.gamma.angle(inner));
    return keys;
  };
  const DatasetPack& results = pool_.results();
  done_ = results.size();
  Dataset mean;  // gathers all but the additive arrays, which are Romberg's to weigh
  const auto evaluate = [&](std::span<const NodePair> nodes) {
    const std::vector<TaskPool::Key> keys = keys_of(nodes);
    complete(keys, rule.max_orientations());
    std::vector<Values> values;
    for (const TaskPool::Key& key : keys) {
      add_weighted(mean, 0, results.at(key));
      values.emplace_back(results.numbers(key).data(), results.numbers(key).size());
    }
    return values;
  };
  const Mean2d average = mean_over_two_angles(rule.beta, rule.gamma, evaluate, at_pole,
                                              [&](auto nodes) { complete(keys_of(nodes), rule.max_orientations()); });
  if (checkpoints_.wants_last()) pool_.save(true);

  Dataset weighed = mean;
  weighed.assign_numbers({std::begin(average.mean), std::end(average.mean)});
  weighed.erase_if([](const Array& array) { return array.rule != Rule::additive; });
  mean.merge(std::move(weighed));
  mean.merge(to_dataset(Quadrature{rule.beta, rule.gamma, average.report}, "orient_avg"));
  if (!average.report.converged && rule.beta.tolerance > 0) {
    mean.warn(fmt::format("the orientation average has a relative error of {:.2g}, above its tolerance of {:g}",
                          average.report.relative_error, rule.beta.tolerance));
  }
  return with_average_error(std::move(mean), average.report.relative_error);
}

}  // namespace aureole
