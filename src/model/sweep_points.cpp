#include "model/sweep_points.hpp"

#include <ranges>
#include <set>
#include <utility>

#include "model/dispersion.hpp"
#include "model/point_cost.hpp"

namespace aureole {
namespace {

constexpr double max_sweep_points = 1e6;

/// In proportion to the wavelengths that span the particle, in its densest material.
double demand(const Config& config) {
  const ParticleConfig& particle = config.particle;
  const double densest = std::abs(std::ranges::max(particle.used_indices(), {}, [](Complex m) { return std::abs(m); }));
  return densest * particle.grid.equivalent_radius.value_or(particle.grid.size.value_or(1)) / config.light.wavelength;
}

void check_variables(const std::vector<SweepVariable>& variables) {
  double points = 1;
  std::set<std::string> names;
  for (const auto& [name, units, values] : variables) {
    if (!names.insert(name).second) throw Error("-sweep: {} is swept twice", name);
    if (values.empty()) throw Error("-sweep: {} has no values", name);
    if (std::set(values.begin(), values.end()).size() < values.size())
      throw Error("-sweep: a value of {} is repeated", name);
    points *= double(values.size());
  }
  if (points > max_sweep_points) throw Error("a sweep may have at most a million points");
}

}  // namespace

SweepPoints::SweepPoints(Config whole, std::map<Index, std::optional<double>> chosen)
    : plain_(std::move(whole)),
      own_(std::exchange(plain_.sweep, {})),
      variables_(own_.variables),
      over_sizes_(!plain_.optics.sizes.empty()),
      over_radii_(plain_.optics.sizes_are_radii),
      over_wavelengths_(!plain_.optics.wavelengths.empty()),
      chosen_(std::move(chosen)) {
  OpticsConfig& optics = plain_.optics;
  const GridRequest& grid = plain_.particle.grid;
  if (over_wavelengths_ && !over_sizes_ && !grid.size && !grid.equivalent_radius && !plain_.particle.shape.own_size)
    throw Error("a sweep over wavelengths needs -size or -eq_rad");
  if (over_sizes_) variables_.push_back({over_radii_ ? "eq_rad" : "size", "um", std::exchange(optics.sizes, {})});
  if (over_wavelengths_) variables_.push_back({"wavelength", "um", std::exchange(optics.wavelengths, {})});
  check_variables(variables_);
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    size_ *= std::ssize(variables_[i].values);
    if (i >= own_.variables.size()) family_size_ *= std::ssize(variables_[i].values);
  }
  plain_.is_in_sweep = true;
  if (!plain_.wanted.names_matrices()) plain_.wanted.mueller = false;

  std::vector<double> demands(size_);
  wanted_.assign_range(chosen_ | std::views::keys);
  if (chosen_.empty()) wanted_.assign_range(std::views::iota(Index{0}, size_));
  for (const Index point : wanted_) demands[point] = demand(at(point));
  for (auto first = demands.begin(); first != demands.end(); first += family_size_)
    most_demanding_.push_back(std::max_element(first, first + family_size_) - demands.begin());
  most_demanding_of_all_ = std::ranges::max_element(demands) - demands.begin();
  // All parts take their grids and angles from the same points.
  if (own_.part) wanted_ = share_of(*own_.part);
}

/// From the dearest on, each point goes to the part that has least so far.
std::vector<Index> SweepPoints::share_of(Sweep::Part part) const {
  std::map<Index, double> costs;
  for (Index point = 0; point < size_; ++point) costs[without_weights(point)] = point_cost(at(point));
  if (std::ssize(costs) < part.count)
    throw Error("-part: the job has {} points to share, which is fewer than the parts", costs.size());
  std::vector<std::pair<Index, double>> dearest(costs.begin(), costs.end());
  std::ranges::stable_sort(dearest, std::greater{}, &std::pair<Index, double>::second);
  std::vector<double> loads(part.count);
  std::set<Index> own;
  for (const auto& [number, cost] : dearest) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += cost;
    if (lightest - loads.begin() == part.number) own.insert(number);
  }
  return wanted_ | std::views::filter([&](Index point) { return own.contains(without_weights(point)); }) |
         std::ranges::to<std::vector>();
}

Index SweepPoints::without_weights(Index point) const {
  Index number = 0, stride = 1;
  for (const SweepVariable& variable : variables_ | std::views::reverse) {
    const Index count = std::ssize(variable.values);
    if (!std::ranges::contains(plain_.ensemble.weighing_variables, variable.name))
      number += point % count * std::exchange(stride, stride * count);
    point /= count;
  }
  return number;
}

std::vector<double> SweepPoints::values_at(Index point) const {
  std::vector<double> values(variables_.size());
  for (std::size_t i = values.size(); i-- > 0;) {
    const std::vector<double>& all = variables_[i].values;
    values[i] = all[point % std::ssize(all)];
    point /= std::ssize(all);
  }
  return values;
}

Config SweepPoints::at(Index point) const {
  const std::vector<double> values = values_at(point);
  Config config = families_->get(family_of(point), [&] {
    Config family = plain_;
    for (const auto& set : own_.setters) set(family, values);
    return family;
  });
  config.sweep_point = point;
  GridRequest& grid = config.particle.grid;
  if (over_sizes_) (over_radii_ ? grid.equivalent_radius : grid.size) = values[own_.variables.size()];
  if (over_wavelengths_) config.light.wavelength = values.back();
  if (const auto own = chosen_.find(point); own != chosen_.end() && own->second) config.refinement = own->second;
  return settle_shape(resolve_dispersion(std::move(config)), *shapes_, family_of(point));
}

}  // namespace aureole
