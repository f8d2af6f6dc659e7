#include "io/instrument_files.hpp"

#include <fmt/ranges.h>

#include <bit>

namespace aureole {

void NumpyFile::write(const TextSink& sink) const {
  static_assert(std::endian::native == std::endian::little);
  std::string header = fmt::format("{{'descr': '<f8', 'fortran_order': False, 'shape': ({})}}", fmt::join(shape, ", "));
  header.resize(117, ' ');  // with the opening and the line's end, 128 bytes
  sink(std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header + "\n");
  sink({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

std::vector<NumpyFile> image_files(const Dataset& results) {
  std::vector<NumpyFile> files;
  for (const std::string ending : {"", "_Y", "_X", "_P"}) {
    const Array* image = results.find("image" + ending);
    if (image == nullptr || results.swept_axes > 0) continue;
    const std::string name = "Image" + file_ending(ending);
    std::vector<Index> shape;
    for (const Axis& axis : results.axes_of(*image)) shape.push_back(axis.size);
    files.push_back({name + ".npy", shape, image->values});
    if (!image->errors.empty()) files.push_back({name + "_error.npy", shape, image->errors});
  }
  return files;
}

std::optional<Rows> scan_table(const Dataset& results) {
  const Array* first = results.find("scan_Cext");
  if (first == nullptr) return {};
  const Index rows = std::ssize(first->values);
  std::vector<std::string> names;
  std::vector<std::function<double(Index)>> columns;
  const auto add_array = [&](const std::string& name, const Array& array, const std::vector<double>& numbers) {
    const Index width = array.has_axis(component_axis) ? 3 : 1;
    for (Index c = 0; c < width; ++c) {
      names.push_back(width == 1 ? name : name.empty() ? std::string{"xyz"[c]} : name + "." + "xyz"[c]);
      columns.emplace_back([&numbers, width, c](Index row) { return numbers[width * row + c]; });
    }
  };
  Index stride = rows;
  for (Index i = 0; const std::string& name : first->axes) {
    const Axis& axis = results.axis(name);
    stride /= axis.size;
    if (name == "scan_point") continue;
    // The place reads x, y, z, though z is its slowest axis.
    const Index at = std::min(i++, results.swept_axes);
    const bool is_swept = i <= results.swept_axes;
    names.insert(names.begin() + at, !is_swept ? name.substr(name.size() - 1) : name == "wavelength" ? "lambda" : name);
    columns.emplace(columns.begin() + at, [&axis, stride](Index row) { return axis.values[row / stride % axis.size]; });
  }
  if (const Array* listed = results.find("scan_position")) add_array("", *listed, listed->values);
  constexpr std::string_view prefix = "scan_";
  for (const bool errors : {false, true}) {
    for (const Array& array : results.arrays) {
      if (!array.name.starts_with(prefix) || array.rule != Rule::additive || (errors && array.errors.empty())) continue;
      add_array(array.name.substr(prefix.size()) + (errors ? "_error" : ""), array,
                errors ? array.errors : array.values);
    }
  }
  return Rows{"scan.csv", fmt::format("{}", fmt::join(names, " ")), rows,
              [columns = std::move(columns)](Range part, Cells& cells) {
                for (Index row = part.begin; row < part.end; ++row) {
                  for (const auto& column : columns) cells.general(column(row));
                  cells.end_row();
                }
              }};
}

}  // namespace aureole
