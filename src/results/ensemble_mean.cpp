#include "results/ensemble_mean.hpp"

#include <algorithm>
#include <ranges>

#include "results/combine.hpp"
#include "results/observable.hpp"

namespace aureole {
namespace {

/// A ratio's error is averaged as a share of its value, unless the ratio is a fraction and may well be zero.
double error_unit(const Array& array, std::size_t i) {
  return array.goal == Goal::fraction ? 1 : std::abs(array.values[i]);
}

bool is_mean(const Array& array) { return array.rule == Rule::additive || array.rule == Rule::ratio; }

void add_lidar_ratios(Dataset& results) {
  for (const std::string ending : {"", "_Y", "_X", "_P"}) {
    if (!results.contains("Cbk" + ending)) continue;
    const Array extinction = results.at("Cext" + ending), back = results.at("Cbk" + ending);
    Array& ratio = results.set({"lidar_ratio" + ending, "sr", "4 pi Cext over Cbk", Rule::ratio},
                               4 * pi * extinction.values[0] / back.values[0]);
    if (back.errors.empty() || extinction.errors.empty()) continue;
    ratio.errors = {ratio.values[0] *
                    std::hypot(extinction.errors[0] / extinction.values[0], back.errors[0] / back.values[0])};
  }
}

}  // namespace

void EnsembleMean::add(double share, Dataset member) {
  const double radius = member.value("eq_rad"), extinction = share * std::abs(member.value("Cext"));
  area_ += share * square(radius);
  volume_ += share * square(radius) * (member.contains("r_eff") ? member.value("r_eff") : radius);
  extinction_ += extinction;
  // A member without the others' symmetry may have arrays that they lack, or longer ones.
  const auto is_unlike = [](const Array& array, const Dataset& other) {
    return !other.contains(array.name) || other.at(array.name).values.size() != array.values.size();
  };
  const bool is_first = sum_.arrays.empty();
  member.erase_if(
      [&](const Array& array) { return array.rule == Rule::amplitude || (!is_first && is_unlike(array, sum_)); });
  sum_.erase_if([&](const Array& array) { return is_unlike(array, member); });
  for (Array& array : member.arrays) {
    for (std::size_t i = 0; i < array.errors.size(); ++i) {
      if (array.errors[i] > 0)
        array.errors[i] *=
            array.rule == Rule::ratio ? extinction / std::max(error_unit(array, i), array.errors[i]) : share;
    }
    if (is_first) continue;
    for (auto&& [total, error] : std::views::zip(sum_.find(array.name)->errors, array.errors)) total += error;
  }
  member.warnings.clear();
  add_weighted(sum_, share, std::move(member));
}

Dataset EnsembleMean::results() const {
  const auto derived_for = [&](double radius) {
    Dataset results = sum_;
    results.find("eq_rad")->values = {radius};
    Observables(config_).derive(results);
    return results;
  };
  Dataset results = derived_for(std::sqrt(area_));
  const Dataset by_volume = derived_for(std::cbrt(volume_));
  for (Array& array : results.arrays) {
    if (array.units == "m^2/g") array.values = by_volume.at(array.name).values;
    const Array* summed = sum_.find(array.name);
    array.errors = summed != nullptr ? summed->errors : std::vector<double>{};
    for (std::size_t i = 0; i < array.errors.size() && array.rule == Rule::ratio; ++i)
      array.errors[i] *= error_unit(array, i) / extinction_;
  }
  if (config_.ensemble.sizes)
    results.set({"r_eff", "um", "Effective radius: the mean of r^3 over that of r^2", Rule::ratio}, volume_ / area_);
  add_lidar_ratios(results);
  return results;
}

void add_scatter(Dataset& mean, std::span<const Dataset> members) {
  const auto count = double(members.size());
  std::vector<Array> scatters;
  for (Array& array : mean.arrays) {
    const auto has_it = [&](const Dataset& member) { return member.contains(array.name); };
    if (!is_mean(array) || !std::ranges::all_of(members, has_it)) continue;
    std::vector<double> deviations(array.values.size());
    for (std::size_t i = 0; i < deviations.size(); ++i) {
      double centre = 0, variance = 0;
      for (const Dataset& member : members) centre += member.at(array.name).values[i] / count;
      for (const Dataset& member : members) variance += square(member.at(array.name).values[i] - centre) / (count - 1);
      deviations[i] = std::sqrt(variance);
    }
    for (auto&& [error, deviation] : std::views::zip(array.errors, deviations))
      error = std::hypot(error, deviation / std::sqrt(count));
    if (!array.axes.empty() || !(array.is_listed || array.goal != Goal::none)) continue;
    std::string name = array.name + "_scatter";
    for (const std::string ending : {"_Y", "_X", "_P"}) {
      if (array.name.ends_with(ending))
        name = array.name.substr(0, array.name.size() - ending.size()) + "_scatter" + ending;
    }
    scatters.push_back(
        {{name, array.units, "Standard deviation among the realizations", Rule::ratio, Goal::none, array.is_listed},
         {},
         deviations});
  }
  for (Array& scatter : scatters) mean.set(std::move(scatter));
}

Dataset with_differences(Dataset results, const Dataset& other) {
  for (Array& array : results.arrays) {
    array.errors.clear();
    if (!is_mean(array) || !other.contains(array.name)) continue;
    for (const auto& [own, others] : std::views::zip(array.values, other.at(array.name).values))
      array.errors.push_back(std::abs(own - others));
  }
  return results;
}

}  // namespace aureole
