// The library's Dataset: its arrays without a copy, its tables on demand, and its file.
#include <sstream>

#include "binding.hpp"
#include "io/tables.hpp"
#include "results/role.hpp"

namespace aureole::python {
namespace {

using Numbers = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// The array keeps the dataset alive.
nb::ndarray<nb::numpy, double> view_of(std::vector<double>& values, const nb::handle& dataset) {
  return nb::ndarray<nb::numpy, double>(values.data(), {values.size()}, dataset);
}

nb::list axes_of(Dataset& dataset) {
  nb::list axes;
  for (Axis& axis : dataset.axes)
    axes.append(nb::make_tuple(axis.name, axis.units, axis.size, view_of(axis.values, nb::find(dataset))));
  return axes;
}

nb::list arrays_of(Dataset& dataset) {
  nb::list arrays;
  const nb::object self = nb::find(dataset);
  for (Array& array : dataset.arrays) {
    arrays.append(nb::make_tuple(array.name, array.units, array.meaning, array.axes, array.is_complex, array.is_listed,
                                 role_of(array), view_of(array.values, self), view_of(array.errors, self)));
  }
  return arrays;
}

void add_axis(Dataset& dataset, const std::string& name, const std::string& units, Index size, const Numbers& values) {
  dataset.axes.push_back({name, units, size, {values.data(), values.data() + values.size()}});
}

void add_array(Dataset& dataset, const std::string& name, const std::string& units, const std::string& meaning,
               const std::vector<std::string>& axes, bool is_complex, bool is_listed, const std::string& role,
               const Numbers& values, const Numbers& errors) {
  Array array{{.name = name, .units = units, .meaning = meaning, .is_listed = is_listed, .is_complex = is_complex},
              axes,
              {values.data(), values.data() + values.size()},
              {errors.data(), errors.data() + errors.size()}};
  set_role(array, role);
  const Index count = dataset.value_count(array);
  if (std::ssize(array.values) != count || (!array.errors.empty() && std::ssize(array.errors) != count))
    throw Error("the array {} does not fit its axes", name);
  dataset.set(std::move(array));
}

class NumberCells final : public Cells {
 public:
  explicit NumberCells(std::vector<double>& values) : values_(values) {}
  void general(double value) override { values_.push_back(value); }
  void fixed(double value) override { general(value); }
  void scientific(double value, int /*digits*/) override { general(value); }
  void spelt(double value, std::string_view /*text*/) override { general(value); }
  void end_row() override {}

 private:
  std::vector<double>& values_;
};

/// By the names of their files, less any extension. No row is made yet.
std::map<std::string, Rows> tables_by_name(const Dataset& dataset) {
  std::map<std::string, Rows> tables;
  const auto add = [&](const std::vector<Rows>& more) {
    for (const Rows& rows : more) tables.emplace(rows.name.substr(0, rows.name.find('.')), rows);
  };
  add(tables_of(dataset));
  if (dataset.swept_axes > 0) return tables;
  for (const std::string ending : {"_Y", "_X", "_P"}) {
    add(voxel_tables(dataset, ending));
    add(near_field_tables(dataset, ending));
  }
  return tables;
}

std::vector<std::string> table_names(const Dataset& dataset) {
  std::vector<std::string> names;
  for (const auto& [name, rows] : tables_by_name(dataset)) names.push_back(name);
  return names;
}

nb::tuple table_of(const Dataset& dataset, const std::string& name) {
  const Rows rows = tables_by_name(dataset).at(name);
  std::istringstream heading(rows.heading);
  const std::vector<std::string> columns(std::istream_iterator<std::string>(heading), {});
  std::vector<double> values;
  values.reserve(rows.count * columns.size());
  NumberCells cells(values);
  rows.produce({0, rows.count}, cells);
  return nb::make_tuple(columns, to_array(values));
}

void save(const Dataset& dataset, const nb::bytes& path, const std::map<std::string, std::string>& attributes) {
  save_netcdf(dataset, text_of(path), attributes);
}

}  // namespace

void bind_dataset(nb::module_& module) {
  nb::class_<Dataset>(module, "Dataset")
      .def(nb::init())
      .def_rw("swept_axes", &Dataset::swept_axes)
      .def("set_point_warnings",
           [](Dataset& dataset, std::vector<std::vector<std::string>> all) { dataset.point_warnings = std::move(all); })
      .def("axes", &axes_of)
      .def("arrays", &arrays_of)
      .def("add_axis", &add_axis)
      .def("add_array", &add_array)
      .def("table_names", &table_names)
      .def("table", &table_of)
      .def("save", &save);
}

}  // namespace aureole::python
