// The files of refractiveindex.info's database.
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <sstream>

#include "core/text.hpp"
#include "io/material_formats.hpp"

namespace aureole {
namespace {

std::vector<double> numbers_in(const YAML::Node& node, const std::string& path) {
  std::istringstream words(node.as<std::string>());
  std::vector<double> numbers;
  for (std::string word; words >> word;) {
    const auto number = parse_real(word);
    if (!number)
      throw Error("{}, block at line {}: {} is not a finite number", path, node.Mark().line + 1, in_quotes(word));
    numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace

MaterialFile read_material_yaml(const std::string& path) try {
  Material material{path, {}, Dispersion::constant(0)};
  std::vector<std::string> types;
  for (const YAML::Node& block : YAML::LoadFile(path)["DATA"]) {
    const auto type = block["type"].as<std::string>();
    types.push_back(type);
    if (type.size() == 9 && type.starts_with("formula ") && type[8] >= '1' && type[8] <= '9') {
      const auto range = numbers_in(block[block["range"] ? "range" : "wavelength_range"], path);
      if (range.size() != 2) throw Error("{}: a formula's wavelength_range needs two numbers", path);
      material.n = Dispersion::formula(type[8] - '0', numbers_in(block["coefficients"], path), range[0], range[1]);
      continue;
    }
    if (type != "tabulated nk" && type != "tabulated n" && type != "tabulated k")
      throw Error("{}: the type {} is not known", path, in_quotes(type));
    const std::string columns = type.substr(type.find(' ') + 1);
    const auto numbers = numbers_in(block["data"], path);
    if (numbers.size() % (columns.size() + 1) != 0)
      throw Error("{}: a row of the table '{}' is incomplete", path, type);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      SpectralPoints points;
      for (std::size_t at = 0; at < numbers.size(); at += columns.size() + 1)
        points.emplace_back(numbers[at], numbers[at + 1 + column]);
      // Glass catalogues fill an unknown k with zeros, at wavelengths that mean nothing.
      if (columns == "k" && std::ranges::all_of(points, [](const auto& point) { return point.second == 0; })) continue;
      (columns[column] == 'n' ? material.n : material.k) = Dispersion::table(points, path);
    }
  }
  if (!material.n.at) throw Error("{}: no DATA block gives n", path);
  return {material, fmt::format("refractiveindex.info's {}", fmt::join(types, " and "))};
} catch (const YAML::Exception& error) {
  throw Error("{}, line {}: not a refractiveindex.info file ({})", path, std::max(0, error.mark.line) + 1,
              in_quotes(error.msg));
}

}  // namespace aureole
