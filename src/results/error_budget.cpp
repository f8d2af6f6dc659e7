#include "results/error_budget.hpp"

#include <algorithm>
#include <numeric>

#include "observables/near_point.hpp"

namespace aureole {
namespace {

constexpr double local_leeway = 3;
/// An area is not asked for more digits than this share of Cext has: the absorption of a clear metal, or the dichroism
/// of an achiral body, is all error.
constexpr double negligible_share = 1e-4;

double norm_of(const std::vector<double>& numbers) {
  return std::sqrt(std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0.0));
}

double ratio(double error, double size) { return error == 0 ? 0 : error / size; }

/// The mean relative error of S11 over the table's directions, weighted by solid angle where they have a polar axis.
double pattern_error(const Dataset& results, const Array& array) {
  constexpr std::size_t elements = 16;
  const std::size_t rows = array.values.size() / elements;
  const std::vector<double>& polar = results.axis(array.axes.front()).values;
  double sum = 0, weights = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    constexpr double pole_weight = 0.01;  // so that a table of the two poles counts too
    const double weight =
        polar.empty() ? 1 : pole_weight + std::abs(std::sin(polar[row * polar.size() / rows] * degree));
    if (array.values[elements * row] == 0) continue;
    sum += weight * array.errors[elements * row] / std::abs(array.values[elements * row]);
    weights += weight;
  }
  return ratio(sum, weights);
}

/// Of the worst point in a short list. A map crosses nodes and surfaces, so it is judged by its mean.
double field_error(const Dataset& results, const Array& array) {
  constexpr std::size_t short_list = 64;
  const std::vector<double>& places = results.at("place").values;
  double worst = 0, errors = 0, values = 0;
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] == double(NearField::at_surface)) continue;
    worst = std::max(worst, ratio(array.errors[i], array.values[i]));
    errors += array.errors[i];
    values += array.values[i];
  }
  return array.has_axis("point") && places.size() <= short_list ? worst : ratio(errors, values);
}

BudgetUse use_of(const Dataset& results, const Array& array) {
  const double negligible = array.units == "um^2" ? negligible_share * std::abs(results.value("Cext")) : 0;
  const auto relative = [&] { return ratio(norm_of(array.errors), std::max(norm_of(array.values), negligible)); };
  switch (array.goal) {
    case Goal::cross_section:
      // Beside a dipole source, cross sections are the decay rates in other units.
      return {array.name, results.contains("decay_total") ? 0 : relative()};
    case Goal::fraction: return {array.name, norm_of(array.errors)};
    case Goal::local: return {array.name, relative(), local_leeway};
    case Goal::pattern: return {array.name, pattern_error(results, array), local_leeway};
    case Goal::field: return {array.name, field_error(results, array), local_leeway};
    default: return {array.name};
  }
}

}  // namespace

BudgetUse largest_use(const Dataset& results) {
  BudgetUse largest;
  for (const Array& array : results.arrays) {
    if (array.errors.empty()) continue;
    BudgetUse use = use_of(results, array);
    if (use.tolerance_met() > largest.tolerance_met()) largest = std::move(use);
  }
  return largest;
}

}  // namespace aureole
