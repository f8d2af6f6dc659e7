// A row for each point of a sweep, and a column for each scalar: all of them in spectrum.csv, and the chief ones on the
// terminal.
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "io/section.hpp"
#include "io/tables.hpp"

namespace aureole {
namespace {

constexpr std::array status_names{"ok", "unconverged", "failed"};

struct SpectrumColumn {
  std::string name;
  std::function<double(Index point)> at;
};

std::string stem_of(const Array& array) {
  return array.name.substr(0, array.name.size() - ending_in(array.name).size());
}

bool is_among(const std::string& name, std::initializer_list<const char*> names) {
  return std::ranges::count(names, name) > 0;
}

SpectrumColumn swept_column(const Dataset& results, const Axis& axis) {
  Index stride = 1;
  for (const Axis* later = &axis + 1; later != std::to_address(results.swept().end()); ++later) stride *= later->size;
  return {axis.name == "wavelength" ? "lambda" : axis.name,
          [&axis, stride](Index point) { return axis.values[point / stride % axis.size]; }};
}

/// A vector's own name goes to its third component, which is along the light. The others end in .x and .y.
std::vector<SpectrumColumn> columns_of(const Array& array, const std::vector<double>& numbers) {
  const Index width = array.has_axis(component_axis) ? 3 : 1;
  const auto component = [&](const char* ending, Index which) {
    return SpectrumColumn{array.name + ending,
                          [&numbers, width, which](Index i) { return numbers[width * i + which]; }};
  };
  if (width == 1) return {component("", 0)};
  return {component("", 2), component(".x", 0), component(".y", 1)};
}

/// Those for unpolarized light come first, and then Y, X and P; for each, cross sections and efficiencies lead.
std::vector<const Array*> shown_arrays(const Dataset& results) {
  std::vector<const Array*> shown;
  for (const Array& array : results.arrays) {
    if ((array.is_listed || is_among(stem_of(array), {"Csca", "Qsca"})) && results.is_scalar_or_vector(array))
      shown.push_back(&array);
  }
  std::ranges::stable_sort(shown, {}, [](const Array* array) {
    constexpr std::array endings{"", "_Y", "_X", "_P"};
    constexpr std::array leading{"Cext", "Cabs", "Csca", "Qext", "Qabs", "Qsca"};
    return std::pair{std::ranges::find(endings, ending_in(array->name)) - endings.begin(),
                     std::ranges::find(leading, stem_of(*array)) - leading.begin()};
  });
  return shown;
}

std::vector<SpectrumColumn> all_columns(const Dataset& results) {
  std::vector<SpectrumColumn> columns;
  const auto add = [&](SpectrumColumn column) {
    if (std::ranges::count(columns, column.name, &SpectrumColumn::name) == 0) columns.push_back(std::move(column));
  };
  // From a swept axis or an array; NaN if no point has given that yet.
  const auto add_usual = [&](const std::string& name, const std::string& source) {
    const auto axis = std::ranges::find(results.swept(), source, &Axis::name);
    if (axis != results.swept().end()) return add(swept_column(results, *axis));
    add({name, [array = results.find(source)](Index point) {
           return array != nullptr ? array->values[point] : std::numeric_limits<double>::quiet_NaN();
         }});
  };
  // Every sweep has these, in this order.
  add_usual("lambda", "wavelength");
  for (const char* name :
       {"Cext", "Cabs", "Csca", "Cext_Y", "Cabs_Y", "Csca_Y", "Cext_X", "Cabs_X", "Csca_X", "eq_rad"})
    add_usual(name, name);
  for (const char* name : {"iterations_Y", "iterations_X"})
    add_usual(name, results.contains(name) ? name : "iterations");
  add_usual("status", "status");
  add({"warnings", [&all = results.point_warnings](Index point) { return double(all[point].size()); }});

  for (const Axis& axis : results.swept()) add(swept_column(results, axis));
  const std::vector<const Array*> shown = shown_arrays(results);
  for (const Array* array : shown) std::ranges::for_each(columns_of(*array, array->values), add);
  for (const Array* array : shown) {
    if (array->errors.empty()) continue;
    for (const auto& [name, at] : columns_of(*array, array->errors)) add({name + "_error", at});
  }
  return columns;
}

/// Y, X, efficiencies and Csca.g follow from what is shown, or mostly equal it.
bool is_chief(const Dataset& results, const Array& array) {
  const std::string stem = stem_of(array);
  if (is_among(ending_in(array.name), {"_Y", "_X"}) || (stem == "Csca.g" && results.contains("g"))) return false;
  if (is_among(stem, {"Qext", "Qabs"})) return results.contains(stem + ".Mie");
  return !is_among(stem, {"Qsca", "Qpr", "Qbk"});
}

/// Whether a vector's component across the light is more than the solver's noise, at any point.
bool stands_out(const SpectrumColumn& across, const SpectrumColumn& along, Index points) {
  constexpr double noise = 1e-4;
  for (Index point = 0; point < points; ++point) {
    if (std::abs(across.at(point)) > noise * std::abs(along.at(point))) return true;
  }
  return false;
}

/// Each column is a heading and its cells.
std::string aligned(const std::vector<std::vector<std::string>>& columns) {
  std::vector<std::string> lines(columns.front().size());
  for (const std::vector<std::string>& cells : columns) {
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (std::size_t row = 0; row < lines.size(); ++row) lines[row] += fmt::format("  {:>{}}", cells[row], width);
  }
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

std::vector<Index> done_points(const Dataset& results) {
  const std::vector<double>& statuses = results.at("status").values;
  std::vector<Index> done;
  for (Index point = 0; point < results.points(); ++point) {
    if (!std::isnan(statuses[point])) done.push_back(point);
  }
  return done;
}

}  // namespace

Rows spectrum_table(const Dataset& results) {
  std::vector<SpectrumColumn> columns = all_columns(results);
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &SpectrumColumn::name);
  std::vector<Index> done = done_points(results);
  const Index count = std::ssize(done);
  return {"spectrum.csv", fmt::format("{}", fmt::join(names, " ")), count,
          [columns = std::move(columns), done = std::move(done)](Range rows, Cells& cells) {
            for (const Index point : std::span(done).subspan(rows.begin, rows.size())) {
              for (const auto& [name, at] : columns) {
                const double value = at(point);
                if (name == "status") {
                  cells.spelt(value, status_names.at(std::size_t(value)));
                } else {
                  cells.general(value);
                }
              }
              cells.end_row();
            }
          }};
}

std::string spectrum_summary(const Dataset& results) {
  constexpr Index rows_at_each_end = 15;
  const std::vector<Index> done = done_points(results);
  const Index points = std::ssize(done), rows = std::min(points, 2 * rows_at_each_end + 1);
  std::vector<std::vector<std::string>> columns;
  const auto add = [&](const std::string& heading, const std::function<std::string(Index point)>& text) {
    std::vector<std::string>& cells = columns.emplace_back(1, heading);
    for (Index row = 0; row < rows; ++row) {
      const bool is_gap = row == rows_at_each_end && rows < points;
      cells.push_back(is_gap ? "..." : text(done[row < rows_at_each_end ? row : row + points - rows]));
    }
  };
  const auto add_numbers = [&](const std::string& heading, const SpectrumColumn& column, int digits) {
    add(heading, [&](Index point) { return fmt::format("{:.{}g}", column.at(point), digits); });
  };
  for (const Axis& axis : results.swept()) {
    const SpectrumColumn column = swept_column(results, axis);
    add_numbers(column.name, column, 7);
  }
  for (const Array* array : shown_arrays(results)) {
    if (!is_chief(results, *array)) continue;
    const std::vector<SpectrumColumn> values = columns_of(*array, array->values);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i > 0 && !stands_out(values[i], values.front(), results.points())) continue;
      add_numbers(values[i].name, values[i], 6);
      if (!array->errors.empty()) add_numbers("+-", columns_of(*array, array->errors)[i], 2);
    }
  }
  const std::vector<double>& statuses = results.at("status").values;
  if (std::ranges::any_of(statuses, [](double status) { return status > 0; }))
    add("status", [&](Index point) { return status_names.at(std::size_t(statuses[point])); });
  return aligned(columns);
}

std::string elevation_summary(const Dataset& results) {
  std::vector<std::vector<std::string>> columns;
  const auto add = [&](const std::string& heading, const std::vector<double>& numbers) {
    std::vector<std::string>& cells = columns.emplace_back(1, heading);
    for (const double number : numbers) cells.push_back(fmt::format("{:.5g}", number));
  };
  add("elevation", results.axis("elevation").values);
  for (const char* name : {"Cext_h", "Cext_v", "sigma_hh", "sigma_vv", "ZDR", "LDR", "rho_hv", "KDP", "Ctrq.k"}) {
    if (const Array* array = results.find(name)) add(name, array->values);
  }
  return aligned(columns);
}

}  // namespace aureole
