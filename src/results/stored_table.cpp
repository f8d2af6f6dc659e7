#include "results/stored_table.hpp"

#include <ranges>
#include <set>

#include "model/alignment.hpp"
#include "model/sweep_points.hpp"
#include "results/combine.hpp"
#include "results/ensemble_mean.hpp"
#include "results/expansion.hpp"

namespace aureole {
namespace {

/// As much of a point's configuration as its ratios need. A ratio that this does not ask for has no mean.
Config config_behind(const Dataset& point) {
  Config config;
  WantedResults& wanted = config.wanted;
  wanted.asymmetry = point.contains("g");
  wanted.pressure = point.contains("Qpr");
  wanted.derived = point.contains("albedo");
  wanted.by_domain = point.contains("Cabs_by_domain");
  wanted.expansion = point.contains("expansion");
  if (point.contains("extinction_matrix")) config.light.average = partial_orientation({});
  if (!wanted.derived) return config;
  // Only with gain does the albedo exceed 1, and only a substrate takes light that is neither scattered nor absorbed.
  const double albedo = point.value("albedo");
  if (albedo > 1) config.particle.indices = {{1.5, -1}};
  constexpr double noise = 1e-3;
  if (std::abs(1 - point.value("Cabs") / point.value("Cext") - albedo) > noise) config.light.substrate.emplace();
  return config;
}

/// To ten digits, so that equal coordinates of two runs compare equal.
double rounded_coordinate(double value) { return std::stod(fmt::format("{:.10g}", value)); }

/// A point's results, and its coordinates by name. Those include its wavelength and radius, swept or not.
struct PlacedPoint {
  std::map<std::string, double> coordinates;
  Dataset results;

  std::vector<double> place_on(std::span<const Axis> axes) const {
    std::vector<double> place;
    place.reserve(axes.size());
    for (const Axis& axis : axes) {
      if (!coordinates.contains(axis.name)) throw Error("-combine: only some of the tables run over {}", axis.name);
      place.push_back(rounded_coordinate(coordinates.at(axis.name)));
    }
    return place;
  }
};

std::map<std::string, double> coordinates_of(std::span<const Axis> axes, Index point) {
  std::map<std::string, double> coordinates;
  for (const Axis& axis : axes | std::views::reverse) {
    coordinates[axis.name] = axis.values.at(point % axis.size);
    point /= axis.size;
  }
  return coordinates;
}

/// Those that were solved for, in success or failure.
std::vector<PlacedPoint> points_in(const Dataset& table) {
  std::vector<PlacedPoint> points;
  for (Index i = 0; i < table.points(); ++i) {
    PlacedPoint point{coordinates_of(table.swept(), i), point_of(table, i)};
    if (std::isnan(point.results.value("status"))) continue;
    for (const char* name : {"wavelength", "eq_rad"}) point.coordinates.try_emplace(name, point.results.value(name));
    points.push_back(std::move(point));
  }
  return points;
}

using PointsByPlace = std::map<std::vector<double>, std::vector<const PlacedPoint*>>;

PointsByPlace grouped(std::span<const PlacedPoint> points, std::span<const Axis> axes) {
  PointsByPlace groups;
  for (const PlacedPoint& point : points) groups[point.place_on(axes)].push_back(&point);
  return groups;
}

/// Stacks what `make` gives for each place that has points. It is told the number of the place, and those points.
Dataset stacked_over(const std::vector<Axis>& axes, std::span<const PlacedPoint> points, std::span<const Axis> shared,
                     const std::function<Dataset(Index, std::span<const PlacedPoint* const>)>& make) {
  const PointsByPlace groups = grouped(points, shared);
  std::vector<Dataset> results(std::ranges::fold_left(axes | std::views::transform(&Axis::size), 1, std::multiplies{}));
  for (Index i = 0; i < std::ssize(results); ++i) {
    const auto group = groups.find(PlacedPoint{coordinates_of(axes, i), {}}.place_on(shared));
    if (group != groups.end()) results[i] = make(i, group->second);
  }
  return stack(axes, [&](Index i) { return results[i]; });
}

/// A table may have more of an axis than another, such as the second half of a plane, but not other angles.
void require_like_axes(std::span<const Dataset> tables) {
  std::map<std::string, std::vector<double>> known;
  for (const Dataset& table : tables) {
    for (const Axis& axis : table.axes | std::views::drop(table.swept_axes)) {
      const std::vector<double>& first = known.try_emplace(axis.name, axis.values).first->second;
      const auto [own, other] = std::ranges::mismatch(axis.values, first);
      if (own != axis.values.end() && other != first.end())
        throw Error("-combine: the tables have different values of {}; give their runs the same -ntheta", axis.name);
    }
  }
}

/// The swept axes of all the tables, and the wavelength and the radius where only they tell two points apart.
std::vector<Axis> joint_axes(std::span<const Dataset> tables, std::span<const PlacedPoint> points) {
  std::vector<Axis> axes;
  const auto lacks = [&](const std::string& name) { return !std::ranges::contains(axes, name, &Axis::name); };
  for (const Dataset& table : tables) {
    std::ranges::copy_if(table.swept(), std::back_inserter(axes), lacks, &Axis::name);
  }
  for (const char* name : {"wavelength", "eq_rad"}) {
    if (!lacks(name)) continue;
    const std::size_t places = grouped(points, axes).size();
    axes.push_back({name, "um"});
    if (grouped(points, axes).size() == places) axes.pop_back();
  }
  std::ranges::stable_partition(axes, [](const Axis& axis) { return axis.name != "wavelength"; });
  for (Axis& axis : axes) {
    std::map<double, double> values;
    for (const PlacedPoint& point : points)
      values.try_emplace(point.place_on({&axis, 1}).front(), point.coordinates.at(axis.name));
    axis = Axis::of(axis.name, axis.units, values | std::views::values | std::ranges::to<std::vector>());
  }
  return axes;
}

std::vector<PlacedPoint> points_in(std::span<const Dataset> tables) {
  require_like_axes(tables);
  std::vector<PlacedPoint> points;
  for (const Dataset& table : tables) points.append_range(points_in(table) | std::views::as_rvalue);
  return points;
}

/// Merged tables may have two sizes that all but coincide. A cubic through both would magnify their errors.
void drop_twin_sizes(std::map<double, Dataset>& by_radius) {
  constexpr double least_share_of_step = 0.1;
  const std::vector<double> radii(std::from_range, by_radius | std::views::keys);
  const auto step_to = [&](Index i) {
    return i > 0 && i < std::ssize(radii) ? std::log(radii[i] / radii[i - 1]) : std::numeric_limits<double>::infinity();
  };
  for (Index i = 1; i < std::ssize(radii); ++i) {
    if (step_to(i) < least_share_of_step * std::min(step_to(i - 1), step_to(i + 1))) by_radius.erase(radii[i]);
  }
}

/// The mass is exact, so each coefficient has the error of its cross section.
void set_mass_errors(Dataset& results) {
  const double mass = results.value("Cext") / results.value("MEC");
  for (const auto& [coefficient, section] : {std::pair{"MEC", "Cext"}, {"MAC", "Cabs"}, {"MSC", "Csca_whole"}}) {
    for (const std::string ending : {"", "_Y", "_X", "_P"}) {
      const Array* known = results.find(section + ending);
      if (known != nullptr && !known->errors.empty())
        results.find(coefficient + ending)->errors = {known->errors[0] / mass};
    }
  }
}

}  // namespace

Dataset merged(std::span<const Dataset> tables) {
  if (tables.size() == 1) return tables.front();
  const std::vector<PlacedPoint> points = points_in(tables);
  const std::vector<Axis> axes = joint_axes(tables, points);
  return stacked_over(axes, points, axes, [](Index /*place*/, auto group) {
    const auto solved = std::ranges::find_if(group, has_results, &PlacedPoint::results);
    return (solved != group.end() ? *solved : group.front())->results;
  });
}

Dataset weighed(const Dataset& table, const Config& request) {
  const auto is_size = [](const Axis& axis) { return axis.name == "eq_rad" || axis.name == "size"; };
  std::vector<Axis> others(std::from_range, table.swept());
  if (std::erase_if(others, is_size) == 0)
    throw Error("-size_dist: the table does not run over eq_rad or size; a distribution's own is its file sizes.nc");
  const SweepPoints distributions(request);
  std::vector<Axis> axes = axes_of(distributions.variables());
  for (const Axis& axis : others) {
    if (std::ranges::contains(axes, axis.name, &Axis::name))
      throw Error("-sweep: the table runs over {} already", axis.name);
    axes.push_back(axis);
  }
  const Index places = table.points() / std::ranges::find_if(table.swept(), is_size)->size;
  return stacked_over(axes, points_in(table), others, [&](Index place, auto group) {
    std::map<double, Dataset> by_radius;
    for (const PlacedPoint* point : group) {
      if (has_results(point->results)) by_radius.emplace(point->coordinates.at("eq_rad"), point->results);
    }
    if (by_radius.empty()) return group.front()->results;
    Config config = config_behind(by_radius.begin()->second);
    config.ensemble = distributions.at(place / places).ensemble;
    if (config.ensemble.sizes.value().bins.empty()) drop_twin_sizes(by_radius);
    const std::vector<double> radii(std::from_range, by_radius | std::views::keys);
    const std::vector<Dataset> members(std::from_range, by_radius | std::views::values | std::views::as_rvalue);
    Dataset mean = mean_over_sizes(config, radii, members).results;
    derive_missing(config, mean);
    return mean;
  });
}

Dataset mixed(std::span<const Dataset> tables, std::span<const double> shares) {
  const std::vector<PlacedPoint> points = points_in(tables);
  const std::vector<Axis> axes(std::from_range, tables.front().swept());
  const auto is_like_first = [&](const Dataset& table) {
    return table.swept_axes == std::ssize(axes) && table.points() == tables.front().points();
  };
  return stacked_over(axes, points, axes, [&](Index /*place*/, auto group) {
    const auto is_alike = [&](const PlacedPoint* point) {
      const Axis wavelength{"wavelength", ""};
      return has_results(point->results) &&
             point->place_on({&wavelength, 1}) == group.front()->place_on({&wavelength, 1});
    };
    if (group.size() != tables.size() || !std::ranges::all_of(tables, is_like_first) ||
        !std::ranges::all_of(group, is_alike))
      throw Error("-shares: the tables must have results at the same points and wavelengths");
    std::vector<Population> kinds;
    kinds.reserve(shares.size());
    for (const auto& [share, point] : std::views::zip(shares, group)) kinds.push_back({share, {point->results}});
    const auto lacks = [&](const Array& array) {
      return std::ranges::any_of(group, [&](const PlacedPoint* point) { return !point->results.contains(array.name); });
    };
    Dataset common = group.front()->results;
    common.erase_if(lacks);
    const Config config = config_behind(common);
    Dataset mean = mean_over_kinds(config, std::move(kinds));
    derive_missing(config, mean);
    return mean;
  });
}

Dataset completed(const Dataset& table, const WantedResults& wanted) {
  if (!wanted.densities.empty()) throw Error("-density: a stored table takes one density, for the whole particle");
  if (wanted.density && table.contains("MEC")) throw Error("-density: the table has a density already");
  if (wanted.density && !table.contains("albedo")) throw Error("-density: the table was made without -derived");
  if (wanted.expansion && !has_phase_matrix(table))
    throw Error("-expansion or -export: the table has no Mueller matrix in random orientation");
  if (!wanted.density && (!wanted.expansion || table.contains("expansion"))) return table;
  const std::vector<Axis> axes(std::from_range, table.swept());
  return stacked_over(axes, points_in(table), axes, [&](Index /*place*/, auto group) {
    Dataset results = group.front()->results;
    if (!has_results(results)) return results;
    Config config = config_behind(results);
    config.wanted.expansion = wanted.expansion;
    config.wanted.density = wanted.density;
    derive_missing(config, results);
    if (wanted.density) set_mass_errors(results);
    return results;
  });
}

}  // namespace aureole
