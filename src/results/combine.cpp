#include "results/combine.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <map>
#include <ranges>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "results/cross_sections.hpp"

namespace aureole {
namespace {

/// Copies an array of this shape into the corner of a larger one.
void copy_into_corner(std::span<const double> from, std::span<const Index> shape, std::span<double> to,
                      std::span<const Index> larger) {
  if (std::ranges::equal(shape, larger)) {
    std::ranges::copy(from, to.begin());
    return;
  }
  for (Index i = 0; i < shape.front(); ++i) {
    const Index step = std::ssize(from) / shape.front(), larger_step = std::ssize(to) / larger.front();
    copy_into_corner(from.subspan(i * step, step), shape.subspan(1), to.subspan(i * larger_step, larger_step),
                     larger.subspan(1));
  }
}

/// Renames a swept axis that has this name, which the results need.
void give_way(Dataset& stacked, const std::string& name) {
  for (Index i = 0; i < stacked.swept_axes; ++i) {
    if (stacked.axes[i].name != name) continue;
    give_way(stacked, name + "_swept");
    stacked.axes[i].name += "_swept";
    for (Array& array : stacked.arrays) array.axes[i] = stacked.axes[i].name;
  }
}

/// Widens the stack's layout to hold this point's arrays. It has no values yet, but for one error where there are any.
void include_layout(Dataset& stacked, const Dataset& point) {
  const auto is_swept = [&](const std::string& name) {
    return std::ranges::count(stacked.swept(), name, &Axis::name) > 0;
  };
  for (const Axis& axis : point.axes) {
    give_way(stacked, axis.name);
    const auto known = std::ranges::find(stacked.axes, axis.name, &Axis::name);
    if (known == stacked.axes.end()) {
      stacked.axes.push_back(axis);
    } else if (axis.size > known->size) {
      *known = axis;
    }
  }
  for (const Array& array : point.arrays) {
    const bool repeats_input = array.name == "wavelength" || array.name == "eq_rad";
    if (repeats_input && is_swept(array.name)) continue;
    give_way(stacked, array.name);
    Array* known = stacked.find(array.name);
    if (known == nullptr) {
      known = &stacked.set(Array{array});
      known->values.clear();
      known->axes.clear();
      for (const Axis& axis : stacked.swept()) known->axes.push_back(axis.name);
      known->axes.insert(known->axes.end(), array.axes.begin(), array.axes.end());
    }
    if (!array.errors.empty()) known->errors = {0};
  }
}

void allocate(Dataset& stacked) {
  double bytes = 0;
  for (const Array& array : stacked.arrays)
    bytes += double(sizeof(double) * stacked.value_count(array) * (array.errors.empty() ? 1 : 2));
  if (bytes > memory_limit(1).bytes / 2)
    throw OutOfMemory("the sweep's results would take {:.0f} MB; ask for fewer points or fields", bytes / megabyte);
  for (Array& array : stacked.arrays) {
    array.values.assign(stacked.value_count(array),
                        array.rule == Rule::count ? 0 : std::numeric_limits<double>::quiet_NaN());
    if (!array.errors.empty()) array.errors = array.values;
  }
}

/// Warnings that differ only in their numbers are told once, for the first point that has them.
void summarise_warnings(Dataset& stacked) {
  struct Kind {
    Index first_point, points;
    std::string text;
  };
  std::vector<Kind> kinds;
  std::map<std::string, std::size_t> by_wording;
  for (Index point = 0; point < std::ssize(stacked.point_warnings); ++point) {
    for (const std::string& text : stacked.point_warnings[point]) {
      std::string wording = text;
      std::erase_if(wording, [](char c) { return std::string_view("0123456789.+-e").find(c) != std::string::npos; });
      const auto [known, is_new] = by_wording.emplace(wording, kinds.size());
      if (is_new) kinds.push_back({point, 0, text});
      ++kinds[known->second].points;
    }
  }
  for (const auto& [first_point, points, text] : kinds) {
    const std::string others = points > 1 ? fmt::format(" and {} more of the points", points - 1) : "";
    stacked.warn(fmt::format("at {}{}: {}", place_of(stacked, first_point), others, text));
  }
}

}  // namespace

void add_weighted(Dataset& mean, double weight, Dataset term) {
  for (Array& array : term.arrays) {
    if (array.rule != Rule::additive) continue;
    for (double& value : array.values) value *= weight;
  }
  if (mean.arrays.empty()) {
    mean = std::move(term);
    return;
  }
  for (const Array& array : term.arrays) {
    std::vector<double>& total = mean.find(array.name)->values;
    for (std::size_t i = 0; i < total.size(); ++i) {
      if (array.rule == Rule::additive || array.rule == Rule::count) total[i] += array.values[i];
      if (array.rule == Rule::worst) total[i] = std::max(total[i], array.values[i]);
    }
  }
  for (const std::string& warning : term.warnings) mean.warn(warning);
}

Dataset stack(const std::vector<Axis>& swept, const std::function<Dataset(Index)>& at) {
  if (swept.empty()) return at(0);
  Dataset stacked;
  stacked.axes = swept;
  stacked.swept_axes = std::ssize(swept);
  for (const char* name : {"warnings", "part"}) give_way(stacked, name);  // results.nc has these
  const Index points = stacked.points();
  Dataset last;
  for (Index i = 0; i < points; ++i) {
    Dataset point = at(i);
    if (!point.has_layout_of(last)) include_layout(stacked, point);
    last = std::move(point);
  }
  allocate(stacked);
  for (Index i = 0; i < points; ++i) {
    const Dataset point = at(i);
    stacked.point_warnings.push_back(point.warnings);
    for (const Array& array : point.arrays) {
      Array* whole = stacked.find(array.name);
      if (whole == nullptr) continue;
      const std::vector<Index> shape = point.shape(array), larger = stacked.shape(*whole);
      const Index each = std::ssize(whole->values) / points;
      for (const auto part : {&Array::values, &Array::errors}) {
        if ((array.*part).empty()) continue;
        copy_into_corner(array.*part, shape, std::span(whole->*part).subspan(i * each, each),
                         std::span(larger).subspan(swept.size()));
      }
    }
  }
  summarise_warnings(stacked);
  return stacked;
}

bool has_results(const Dataset& point) { return point.contains("Cext") && !std::isnan(point.value("Cext")); }

std::vector<Axis> axes_of(std::span<const SweepVariable> variables) {
  std::vector<Axis> axes;
  axes.reserve(variables.size());
  for (const auto& [name, units, values] : variables) axes.push_back(Axis::of(name, units, values));
  return axes;
}

std::string place_of(const Dataset& stacked, Index point) {
  std::vector<std::string> parts;
  for (Index i = stacked.swept_axes; i-- > 0;) {
    const Axis& axis = stacked.axes[i];
    parts.insert(parts.begin(), fmt::format("{} = {:g}", axis.name, axis.values[point % axis.size]));
    point /= axis.size;
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

Dataset point_of(const Dataset& stacked, Index point) {
  Dataset results;
  results.axes.assign(stacked.axes.begin() + stacked.swept_axes, stacked.axes.end());
  results.warnings = stacked.swept_axes > 0 ? stacked.point_warnings.at(point) : stacked.warnings;
  const Index points = stacked.points();
  for (const Array& array : stacked.arrays) {
    const auto part_of = [&](const std::vector<double>& all) {
      const Index each = std::ssize(all) / points;
      return std::vector(all.begin() + point * each, all.begin() + (point + 1) * each);
    };
    results.set({array,
                 {array.axes.begin() + stacked.swept_axes, array.axes.end()},
                 part_of(array.values),
                 part_of(array.errors)});
  }
  double wavelength = 0, radius = 0;
  for (const Axis& axis : stacked.swept() | std::views::reverse) {
    if (axis.name == "wavelength") wavelength = axis.values[point % axis.size];
    if (axis.name == "eq_rad") radius = axis.values[point % axis.size];
    point /= axis.size;
  }
  // The axis has the radius without a coating.
  if (radius > 0 && results.contains("Qext")) radius = std::sqrt(results.value("Cext") / results.value("Qext") / pi);
  for (Array& array : size_dataset(wavelength, radius).arrays) {
    if (!results.contains(array.name)) results.set(std::move(array));
  }
  return results;
}

void gather_voxels(Dataset& results, Communicator& ranks) {
  const auto axis = std::ranges::find_if(results.axes, &Axis::is_split);
  if (axis == results.axes.end()) return;
  axis->size = Index(ranks.total(double(axis->size)));
  axis->is_split = false;
  for (Array& array : results.arrays) {
    if (array.has_axis(axis->name)) array.values = ranks.all_gather(std::move(array.values));
  }
}

}  // namespace aureole
