#include "io/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "io/instrument_files.hpp"
#include "jobs/orientation_mean.hpp"
#include "results/aligned_quantities.hpp"
#include "results/expansion.hpp"

namespace aureole {
namespace {

using Part = std::vector<double> Array::*;

/// An array's values, and its errors if it has any, with the ending that each gives to a file's name.
std::vector<std::pair<Part, std::string>> parts_of(const Array& array) {
  if (array.errors.empty()) return {{&Array::values, ""}};
  return {{&Array::values, ""}, {&Array::errors, "_error"}};
}

Rows row_by_row(std::string name, std::string heading, Index count, const auto& fill) {
  return {std::move(name), std::move(heading), count, [fill](Range rows, Cells& cells) {
            for (Index i = rows.begin; i < rows.end; ++i) {
              fill(i, cells);
              cells.end_row();
            }
          }};
}

/// The columns that say where a row of a matrix's table is: at which point of a sweep, and in which direction.
class RowLabels {
 public:
  RowLabels(const Dataset& results, std::span<const std::string> axes) {
    for (const std::string& name : axes) count *= results.axis(name).size;
    Index stride = count;
    for (Index i = 0; const std::string& name : axes) {
      const Axis& axis = results.axis(name);
      stride /= axis.size;
      if (i++ < results.swept_axes) {
        add(name == "wavelength" ? "lambda" : name, {&axis.values, stride, axis.size, false});
      } else if (name == "direction") {
        add("theta", {&results.at("direction_theta").values, stride, axis.size, true});
        add("phi", {&results.at("direction_phi").values, stride, axis.size, true});
      } else if (name == "elevation" || name == "zenith" || name == "azimuth") {
        add(name, {&axis.values, stride, axis.size, false});
      } else {
        add(name.ends_with("phi") ? "phi" : "theta", {&axis.values, stride, axis.size, true});
      }
    }
  }

  void fill(Index row, Cells& cells) const {
    for (const auto& [values, stride, size, is_angle] : columns_) {
      const double value = (*values)[row / stride % size];
      is_angle ? cells.fixed(value) : cells.general(value);
    }
  }

  std::string heading;
  Index count = 1;

 private:
  struct Column {
    const std::vector<double>* values;
    Index stride, size;
    bool is_angle;
  };
  void add(const std::string& name, const Column& column) {
    heading += name + " ";
    columns_.push_back(column);
  }
  std::vector<Column> columns_;
};

void add_matrix_tables(const Dataset& results, const Array& array, std::vector<Rows>& tables) {
  const Index width = array.is_complex ? 8 : 16;
  const RowLabels labels(results, std::span(array.axes).first(array.axes.size() - (array.is_complex ? 1 : 2)));
  const Array* integral_error = results.find("RMSE_" + array.name);
  std::string heading =
      labels.heading + (array.is_complex ? "s1.r s1.i s2.r s2.i s3.r s3.i s4.r s4.i"
                                         : "s11 s12 s13 s14 s21 s22 s23 s24 s31 s32 s33 s34 s41 s42 s43 s44");
  if (integral_error != nullptr) heading += " RMSE(integr)";
  for (const auto& [part, ending] : parts_of(array)) {
    tables.push_back(
        row_by_row(array.name + ending, heading, labels.count, [=, &numbers = array.*part](Index row, Cells& cells) {
          labels.fill(row, cells);
          for (Index i = 0; i < width; ++i) cells.scientific(numbers[row * width + i], 10);
          if (integral_error != nullptr) cells.scientific(integral_error->values[row], 3);
        }));
  }
}

Rows orientation_table(const Dataset& results) {
  const auto column = [&](const std::string& name) { return &results.at(std::string(orientation_prefix) + name); };
  const Array* alpha = column("alpha");
  const std::array angles{alpha, column("beta"), column("gamma")};
  const std::array y{column("Cext_Y"), column("Cabs_Y"), column("Csca_Y")};
  const std::array x{column("Cext_X"), column("Cabs_X"), column("Csca_X")};
  const RowLabels labels(results, std::span(alpha->axes).first(results.swept_axes));
  const Index listed = results.axis("orientation").size;
  return row_by_row("orientations.csv",
                    labels.heading + "alpha beta gamma Cext Cabs Csca Cext_Y Cabs_Y Csca_Y Cext_X Cabs_X Csca_X",
                    labels.count * listed, [=](Index row, Cells& cells) {
                      labels.fill(row / listed, cells);
                      for (const Array* angle : angles) cells.general(angle->values[row]);
                      for (const std::size_t i : {0, 1, 2}) cells.general((y[i]->values[row] + x[i]->values[row]) / 2);
                      for (const auto& sections : {y, x}) {
                        for (const Array* section : sections) cells.general(section->values[row]);
                      }
                    });
}

/// A row for each elevation, at each point of a sweep.
Rows elevation_table(const Dataset& results) {
  const std::vector<const Array*> arrays = arrays_by_elevation(results);
  const RowLabels labels(results, arrays.front()->axes);
  std::string heading = labels.heading;
  std::vector<const std::vector<double>*> columns;
  for (const auto& [part, ending] : parts_of(*arrays.front())) {
    for (const Array* array : arrays) {
      heading += array->name + ending + " ";
      columns.push_back(&(array->*part));
    }
  }
  heading.pop_back();
  return row_by_row("elevations.csv", heading, labels.count, [=](Index row, Cells& cells) {
    labels.fill(row, cells);
    for (const std::vector<double>* column : columns) cells.general((*column)[row]);
  });
}

/// A row for each order that is open, on each side and at each point of a sweep.
Rows orders_table(const Dataset& results) {
  const Array &numbers = results.at("order_number"), &directions = results.at("order_direction");
  const RowLabels labels(results, std::span(numbers.axes).first(results.swept_axes));
  const Index orders = results.axis("order").size;
  std::vector<Index> open;
  for (Index i = 0; i < 2 * orders * labels.count; ++i) {
    if (std::abs(directions.values[3 * i + 2]) > 0) open.push_back(i);
  }
  std::string heading = labels.heading + "side m n theta phi";
  std::vector<std::pair<const std::vector<double>*, Index>> columns;  // each with its numbers in a row
  const auto add = [&](const std::string& stem, Part part, Index width, fmt::format_string<const char*> names) {
    for (const char* ending : {"", "_Y", "_X", "_P"}) {
      const Array* array = results.find(stem + ending);
      if (array == nullptr || (array->*part).empty()) continue;
      columns.emplace_back(&(array->*part), width);
      heading += fmt::format(names, +ending);
    }
  };
  add("order_efficiency", &Array::values, 1, " efficiency{}");
  add("order_amplitude", &Array::values, 4, " s{0}.r s{0}.i p{0}.r p{0}.i");
  add("order_efficiency", &Array::errors, 1, " efficiency{}_error");
  return row_by_row("orders.csv", heading, std::ssize(open), [=, &numbers, &directions](Index row, Cells& cells) {
    const Index i = open[row], point = i / (2 * orders), side = i / orders % 2;
    labels.fill(point, cells);
    cells.spelt(double(side), side == 0 ? "R" : "T");
    for (const Index which : {0, 1}) cells.general(numbers.values[2 * (point * orders + i % orders) + which]);
    const double* n = &directions.values[3 * i];
    cells.general(std::atan2(std::hypot(n[0], n[1]), n[2]) / degree);
    cells.general(std::atan2(n[1] + 0.0, n[0] + 0.0) / degree);
    for (const auto& [values, width] : columns) {
      for (const double value : std::span(*values).subspan(i * width, width)) cells.general(value);
    }
  });
}

/// A row for each degree that counts, at each point of a sweep.
Rows expansion_table(const Dataset& results) {
  const Array& array = results.at("expansion");
  const RowLabels labels(results, std::span(array.axes).first(results.swept_axes));
  constexpr Index width = 16;
  const Index degrees = results.axis("l").size;
  std::vector<Index> rows;
  for (Index point = 0; point < labels.count; ++point) {
    const Index count = significant_degrees(std::span(array.values).subspan(point * degrees * width, degrees * width));
    rows.append_range(std::views::iota(point * degrees, point * degrees + count));
  }
  return row_by_row("expansion.csv", labels.heading + "l alpha1 alpha2 alpha3 alpha4 beta1 beta2 c13 c14 c23 c24",
                    std::ssize(rows), [=, &array](Index row, Cells& cells) {
                      labels.fill(rows[row] / degrees, cells);
                      cells.general(double(rows[row] % degrees));
                      for (const Index element : {0, 5, 10, 15, 1, 11, 2, 3, 6, 7})
                        cells.general(array.values[rows[row] * width + element] + 0.0);
                    });
}

Rows voxel_table(const Dataset& results, const std::string& name, const std::string& symbol,
                 const std::string& ending) {
  const std::vector<double>&positions = results.at("voxel_position").values, &values = results.at(name + ending).values;
  const Index width = symbol == "F" ? 3 : 6;
  return row_by_row(name + file_ending(ending),
                    width == 3 ? "x y z |F|^2 Fx Fy Fz"
                               : fmt::format("x y z |{0}|^2 {0}x.r {0}x.i {0}y.r {0}y.i {0}z.r {0}z.i", symbol),
                    results.axis(voxel_axis).size, [&positions, &values, width](Index row, Cells& cells) {
                      for (const double x : std::span(positions).subspan(3 * row, 3)) cells.general(x);
                      const auto own = std::span(values).subspan(row * width, width);
                      cells.general(std::inner_product(own.begin(), own.end(), own.begin(), 0.0));
                      for (const double value : own) cells.general(value);
                    });
}

std::function<Vec3(Index)> near_field_positions(const Dataset& results) {
  if (const Array* listed = results.find("point_position"))
    return [&all = listed->values](Index i) { return Vec3{all[3 * i], all[3 * i + 1], all[3 * i + 2]}; };
  return [&x = results.axis("x"), &y = results.axis("y"), &z = results.axis("z")](Index i) {
    return Vec3{x.values[i % x.size], y.values[i / x.size % y.size], z.values[i / x.size / y.size]};
  };
}

}  // namespace

std::string file_ending(const std::string& ending) { return ending.empty() ? "" : fmt::format("-{}", ending.back()); }

std::vector<Rows> tables_of(const Dataset& results) {
  std::vector<Rows> tables;
  if (results.swept_axes > 0) tables.push_back(spectrum_table(results));
  if (results.contains(std::string(orientation_prefix) + "alpha")) tables.push_back(orientation_table(results));
  if (results.contains("extinction_matrix")) tables.push_back(elevation_table(results));
  if (results.contains("order_number")) tables.push_back(orders_table(results));
  if (results.contains("expansion")) tables.push_back(expansion_table(results));
  if (std::optional<Rows> scan = scan_table(results)) tables.push_back(std::move(*scan));
  for (const Array& array : results.arrays) {
    if (array.name.starts_with("mueller") || array.name.starts_with("ampl") || array.name == "phase_matrix")
      add_matrix_tables(results, array, tables);
  }
  return tables;
}

std::vector<Rows> voxel_tables(const Dataset& results, const std::string& ending) {
  std::vector<Rows> tables;
  for (const auto& [name, symbol] :
       {std::pair{"IncBeam", "Einc"}, {"IntField", "E"}, {"DipPol", "P"}, {"RadForce", "F"}}) {
    if (results.contains(name + ending)) tables.push_back(voxel_table(results, name, symbol, ending));
  }
  return tables;
}

std::vector<Rows> near_field_tables(const Dataset& results, const std::string& ending) {
  std::vector<Rows> tables;
  if (!results.contains("E" + ending)) return tables;
  const Array &intensity = results.at("E2" + ending), &places = results.at("place");
  for (const auto& [part, error_ending] : parts_of(intensity)) {
    const std::array fields{&(results.at("E" + ending).*part), &(results.at("H" + ending).*part)};
    tables.push_back(row_by_row(
        "NearField" + file_ending(ending) + error_ending,
        "x y z |E|^2 Ex.r Ex.i Ey.r Ey.i Ez.r Ez.i Hx.r Hx.i Hy.r Hy.i Hz.r Hz.i place", std::ssize(places.values),
        [fields, &places, &squares = intensity.*part, position = near_field_positions(results)](Index i, Cells& cells) {
          const Vec3 r = position(i);
          for (const double value : {r.x, r.y, r.z, squares[i]}) cells.general(value);
          for (const std::vector<double>* field : fields) {
            for (const double value : std::span(*field).subspan(6 * i, 6)) cells.general(value);
          }
          cells.general(places.values[i]);
        }));
  }
  return tables;
}

}  // namespace aureole
