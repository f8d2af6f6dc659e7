// spectrum.csv: a row for each point of a sweep, and a column for each scalar.
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "io/tables.hpp"

namespace aureole {
namespace {

struct SpectrumColumn {
  std::string name;
  std::function<double(Index point)> at;
};

class SpectrumColumns {
 public:
  explicit SpectrumColumns(const Dataset& results) : results_(results) {
    // Every sweep has these, in this order.
    add("lambda", "wavelength");
    for (const char* name :
         {"Cext", "Cabs", "Csca", "Cext_Y", "Cabs_Y", "Csca_Y", "Cext_X", "Cabs_X", "Csca_X", "eq_rad"})
      add(name, name);
    for (const char* name : {"iterations_Y", "iterations_X"}) add(name, results.contains(name) ? name : "iterations");
    add("status", "status");
    list.push_back({"warnings", [&all = results.point_warnings](Index point) { return double(all[point].size()); }});

    for (const Axis& axis : results.swept()) add(axis.name, axis.name);
    for (const Array& array : results.arrays) {
      if (is_shown(array)) add_parts(array, &Array::values, "");
    }
    for (const Array& array : results.arrays) {
      if (is_shown(array) && !array.errors.empty()) add_parts(array, &Array::errors, "_error");
    }
  }

  std::vector<SpectrumColumn> list;

 private:
  bool has(const std::string& name) const { return std::ranges::count(list, name, &SpectrumColumn::name) > 0; }

  bool is_shown(const Array& array) const {
    const bool is_scattering = array.name.starts_with("Csca") || array.name.starts_with("Qsca");
    const bool is_usual = is_scattering && (array.name.size() == 4 || (array.name.size() == 6 && array.name[4] == '_'));
    return (array.is_listed || is_usual) && results_.is_scalar_or_vector(array);
  }

  /// From a swept axis or an array; NaN if no point has given that yet.
  void add(const std::string& name, const std::string& source) {
    if (has(name) || (name == "wavelength" && has("lambda"))) return;
    Index stride = results_.points();
    for (const Axis& axis : results_.swept()) {
      stride /= axis.size;
      if (axis.name != source) continue;
      list.push_back({name, [&axis, stride](Index point) { return axis.values[point / stride % axis.size]; }});
      return;
    }
    list.push_back({name, [array = results_.find(source)](Index point) {
                      return array != nullptr ? array->values[point] : std::numeric_limits<double>::quiet_NaN();
                    }});
  }

  /// A vector's own name goes to its third component, which is along the light. The others end in .x and .y.
  void add_parts(const Array& array, std::vector<double> Array::*part, const std::string& ending) {
    const std::vector<double>& numbers = array.*part;
    const Index width = std::ssize(numbers) / results_.points();
    const auto add_component = [&](const std::string& name, Index component) {
      if (!has(name + ending))
        list.push_back(
            {name + ending, [&numbers, width, component](Index i) { return numbers[width * i + component]; }});
    };
    add_component(array.name, width - 1);
    if (width == 1) return;
    add_component(array.name + ".x", 0);
    add_component(array.name + ".y", 1);
  }

  const Dataset& results_;
};

}  // namespace

Rows spectrum_table(const Dataset& results) {
  std::vector<SpectrumColumn> columns = SpectrumColumns(results).list;
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &SpectrumColumn::name);
  const std::vector<double>& statuses = results.at("status").values;
  std::vector<Index> done;
  for (Index point = 0; point < results.points(); ++point) {
    if (!std::isnan(statuses[point])) done.push_back(point);
  }
  const Index count = std::ssize(done);
  return {"spectrum.csv", fmt::format("{}", fmt::join(names, " ")), count,
          [columns = std::move(columns), done = std::move(done)](Range rows, Cells& cells) {
            for (const Index point : std::span(done).subspan(rows.begin, rows.size())) {
              for (const auto& [name, at] : columns) {
                const double value = at(point);
                if (name == "status") {
                  cells.spelt(value, std::array{"ok", "unconverged", "failed"}.at(std::size_t(value)));
                } else {
                  cells.general(value);
                }
              }
              cells.end_row();
            }
          }};
}

}  // namespace aureole
