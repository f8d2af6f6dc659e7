#include "gradients/linear_objective.hpp"

#include <numeric>

#include "core/text.hpp"
#include "results/observable.hpp"

namespace aureole {
namespace {

/// Of a vector, or of two complex numbers.
constexpr std::size_t few_values = 4;

/// The weights that fall on this point's array.
std::vector<double> weights_on(const Array& array, const Dataset& results, const Weights& given, Index point) {
  std::vector<Index> shape = results.shape(array);
  if (array.is_complex) shape.push_back(2);
  if (given.shape.empty() && array.values.size() == 1) shape.clear();
  if (given.shape.empty() && !shape.empty())
    throw Error("-gradient: {} is no real scalar; Python's Result.gradient takes weights for it", array.name);
  const Index block = std::reduce(given.shape.begin(), given.shape.end(), Index{1}, std::multiplies());
  const Index first = std::ssize(given.values) == block ? 0 : point * block;
  if (!std::ranges::equal(shape, given.shape, std::less_equal()) || first + block > std::ssize(given.values))
    throw Error("-gradient: the weights do not have the shape of {}", array.name);
  std::vector<double> own(array.values.size());
  for (Index i = 0; i < std::ssize(own); ++i) {
    Index place = first, rest = i, stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0; stride *= given.shape[axis]) {
      place += rest % shape[axis] * stride;
      rest /= shape[axis];
    }
    own[i] = given.values[place];
  }
  return own;
}

void add_weights(ResultWeights& sum, const std::string& name, const std::vector<double>& more) {
  if (std::ranges::all_of(more, [](double weight) { return weight == 0; })) return;
  std::vector<double>& weights = sum[name];
  weights.resize(more.size());
  std::ranges::transform(weights, more, weights.begin(), std::plus());
}

double largest_magnitude(const Array& array) {
  return std::ranges::fold_left(array.values, 0.0, [](double most, double x) { return std::max(most, std::abs(x)); });
}

/// By differences of the observables' own formulas, so that a new ratio needs nothing here. They go upwards only, as an
/// absorption of zero may not fall.
void add_ratio(const Config& config, const Dataset& results, const Array& ratio, const std::vector<double>& weights,
               ResultWeights& sum) {
  const Observables observables(config);
  Dataset base = results;
  observables.derive(base);
  const auto change_by = [&](const Array& source, const auto& disturb) {
    Dataset varied = base;
    disturb(varied.find(source.name)->values);
    observables.derive(varied);
    const std::vector<double>&before = base.at(ratio.name).values, &after = varied.at(ratio.name).values;
    double change = 0;
    for (std::size_t i = 0; i < weights.size(); ++i)
      change += weights[i] * (ratio.is_phase ? std::remainder(after[i] - before[i], 360) : after[i] - before[i]);
    return change;
  };
  for (const Array& source : results.arrays) {
    if (source.rule != Rule::additive && source.rule != Rule::amplitude && !needs_no_solution(source.name)) continue;
    if (source.values.size() > few_values) {
      const auto ripple = [](std::vector<double>& values) {
        for (std::size_t i = 0; i < values.size(); ++i) values[i] *= 1 + 1e-3 * double(i % 7);
      };
      if (change_by(source, ripple) == 0) continue;
      throw Error("-gradient: {} has none of its own; it follows from {}", ratio.name, source.name);
    }
    double of_its_kind = 0;
    for (const Array& other : results.arrays) {
      if (other.units == source.units && other.rule == source.rule && other.values.size() <= few_values)
        of_its_kind = std::max(of_its_kind, largest_magnitude(other));
    }
    const double step = 1e-7 * std::max({largest_magnitude(source), 1e-3 * of_its_kind, 1e-100});
    std::vector<double> slopes(source.values.size());
    for (std::size_t i = 0; i < slopes.size(); ++i)
      slopes[i] = change_by(source, [&](std::vector<double>& values) { values[i] += step; }) / step;
    add_weights(sum, source.name, slopes);
  }
}

}  // namespace

bool needs_no_solution(const std::string& name) { return name == "eq_rad" || name == "wavelength"; }

std::vector<LinearObjective> linear_objectives(const Config& config, const Dataset& results) {
  std::vector<LinearObjective> all;
  for (const auto& [name, terms] : config.wanted.gradient->objectives) {
    LinearObjective& linear = all.emplace_back(name);
    for (const auto& [result, given] : terms) {
      const Array* array = results.find(result);
      if (array == nullptr) throw Error("-gradient: the run has no result {}", in_quotes(result));
      if (terms.size() == 1) linear.units = array->units;
      const std::vector<double> weights = weights_on(*array, results, given, config.sweep_point);
      if (given.values.size() > weights.size()) linear.is_alike_in_sweep = false;
      if (array->rule == Rule::ratio) {
        add_ratio(config, results, *array, weights, linear.weights);
      } else {
        add_weights(linear.weights, result, weights);
      }
    }
  }
  return all;
}

double weighted_sum(const ResultWeights& weights, const Dataset& results) {
  double sum = 0;
  for (const auto& [name, factors] : weights) {
    const auto term = [&](const std::string& own) {
      const std::vector<double>& values = results.at(own).values;
      if (values.size() != factors.size()) throw Error("-gradient: {} changes its length here", name);
      return std::inner_product(factors.begin(), factors.end(), values.begin(), 0.0);
    };
    sum += results.contains(name) ? term(name) : (term(name + "_Y") + term(name + "_X")) / 2;
  }
  return sum;
}

}  // namespace aureole
