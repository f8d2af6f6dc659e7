#include "results/error_budget.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "observables/near_point.hpp"

namespace aureole {
namespace {

/// An area is not asked for more digits than this share of Cext has: the absorption of a clear metal, or the dichroism
/// of an achiral body, is all error.
constexpr double negligible_share = 1e-4;
/// The like for the difference between two polarizations, which a round body lacks and a resonance takes through zero.
constexpr double slight_difference = 0.05;

double norm_of(const std::vector<double>& numbers) {
  return std::sqrt(std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0.0));
}

double ratio(double error, double size) { return error == 0 ? 0 : error / size; }

/// The mean relative error of S11 over the table's directions, weighted by solid angle where they have a polar axis.
/// In a null no relative error is small, so S11 counts as at least a tenth of its geometric mean.
double pattern_error(const Dataset& results, const Array& array) {
  constexpr std::size_t elements = 16;
  constexpr double pole_weight = 0.01;  // so that a table of the two poles counts too
  constexpr double null_depth = 0.1;
  const std::size_t rows = array.values.size() / elements;
  const std::vector<double>& polar = results.axis(array.axes.front()).values;
  const auto mean_of = [&](auto term) {
    double sum = 0, weights = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      const double s11 = std::abs(array.values[elements * row]);
      const double weight =
          polar.empty() ? 1 : pole_weight + std::abs(std::sin(polar[row * polar.size() / rows] * degree));
      if (s11 == 0) continue;
      sum += weight * term(s11, array.errors[elements * row]);
      weights += weight;
    }
    return ratio(sum, weights);
  };
  const double least = null_depth * std::exp(mean_of([](double s11, double /*error*/) { return std::log(s11); }));
  return mean_of([least](double s11, double error) { return error / std::max(s11, least); });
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

double contrast_error(const Array& image) {
  const std::size_t parts = image.is_complex ? 2 : 1;
  double range = 0;
  for (std::size_t part = 0; part < parts; ++part) {
    const auto [least, most] = std::ranges::minmax(image.values | std::views::drop(part) | std::views::stride(parts));
    range = std::max(range, most - least);
  }
  return ratio(std::ranges::max(image.errors), std::max(range, 1e-6 * std::ranges::max(image.values)));
}

/// The places nearest to the surface converge slowly, and those within it have no value.
double map_error(const Array& map) {
  std::vector<double> errors;
  for (const auto [value, error] : std::views::zip(map.values, map.errors)) {
    if (std::isfinite(error)) errors.push_back(ratio(error, std::abs(value)));
  }
  if (errors.empty()) return 0;
  std::ranges::nth_element(errors, errors.begin() + std::ssize(errors) / 2);
  return errors[errors.size() / 2];
}

BudgetUse use_of(const Dataset& results, const Array& array) {
  const double share = array.goal == Goal::difference ? slight_difference : negligible_share;
  const double negligible = array.units == "um^2" ? share * std::abs(results.value("Cext")) : 0;
  const auto relative = [&] { return ratio(norm_of(array.errors), std::max(norm_of(array.values), negligible)); };
  switch (array.goal) {
    case Goal::cross_section:
      // Beside a dipole source, cross sections are the decay rates in other units.
      return {array.name, results.contains("decay_total") ? 0 : relative()};
    case Goal::fraction: return {array.name, norm_of(array.errors)};
    case Goal::difference: return {array.name, relative()};
    case Goal::local: return {array.name, relative(), local_leeway};
    case Goal::pattern: return {array.name, pattern_error(results, array), local_leeway};
    case Goal::field: return {array.name, field_error(results, array), local_leeway};
    case Goal::contrast: return {array.name, contrast_error(array), local_leeway};
    case Goal::map: return {array.name, map_error(array), local_leeway};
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
