#include "api/inputs.hpp"

#include <algorithm>
#include <memory>

#include "io/material_file.hpp"

namespace aureole {
namespace {

/// What the option's own parser makes of these arguments, so that both refuse the same.
auto parsed(const std::string& option, std::vector<std::string> words, auto parse) {
  Args args(option, std::move(words));
  auto result = parse(args);
  args.finish();
  return result;
}

std::vector<std::string> name_and_numbers(const std::string& name, const std::vector<double>& numbers) {
  std::vector<std::string> words{name};
  for (const double number : numbers) words.push_back(fmt::format("{}", number));  // which reads back exactly
  return words;
}

}  // namespace

Shape named_shape(const std::string& name, const std::vector<double>& numbers) {
  return parsed("shape", name_and_numbers(name, numbers), make_shape);
}

Shape shape_from_file(const std::string& name, const std::string& path) {
  return parsed("shape", {name, path}, make_shape);
}

Shape voxel_array(const Int3& size, std::vector<std::int32_t> domains) {
  if (const auto [shortest, longest] = std::minmax({size.x, size.y, size.z}); shortest < 1 || longest > longest_side)
    throw Error("the array of voxels must have from 1 to {} cells along each of three axes", longest_side);
  if (cell_count(size) != double(domains.size()))
    throw Error("the array of voxels has {} cells, not {} x {} x {}", domains.size(), size.x, size.y, size.z);
  const auto [least, most] = std::ranges::minmax(domains);
  if (least < 0) throw Error("the array of voxels holds the negative domain {}", least);
  if (most == 0) throw Error("the array of voxels is empty");
  const auto cells = std::make_shared<const std::vector<std::int32_t>>(std::move(domains));  // a Config is often copied
  const auto runs = [cells, size](const Int3& /*box*/, Range layers) {
    std::vector<Run> found;
    for (Index row = layers.begin * size.y; row < std::min(layers.end, size.z) * size.y; ++row) {
      for (Index x = 0; x < size.x; ++x) {
        if (const int domain = (*cells)[row * size.x + x]; domain != outside)
          append_voxel(found, {x, row % size.y, row / size.y}, domain - 1);
      }
    }
    return found;
  };
  return {.name = "array", .domains = most, .symmetry = Symmetry::none(), .cells = CellList{size, runs}};
}

Beam named_beam(const std::string& name, const std::vector<double>& numbers) {
  return parsed("beam", name_and_numbers(name, numbers), make_beam);
}

const MethodEntry* named_method(const std::string& name) {
  return parsed("iter", {name}, [](Args& args) { return &args.entry(all_methods()); });
}

Material named_material(const std::vector<std::string>& words) { return parsed("m", words, parse_material); }

Material material_from_file(const std::string& path, const std::string& unit) {
  return parsed("m_file", unit.empty() ? std::vector{path} : std::vector{path, unit}, parse_material_file);
}

}  // namespace aureole
