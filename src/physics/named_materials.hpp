// The materials that are built in.
#pragma once

#include <optional>
#include <string_view>

#include "physics/material.hpp"

namespace aureole {

struct NamedMaterial {
  std::vector<std::string> names;  ///< The usual one first.
  std::string origin;              ///< Of its data.
  Material material;
  /// Its microwave index at a temperature in K, if that is known. It throws outside the formula's range.
  Material (*at_temperature)(double) = nullptr;
};

/// In any letter case.
std::optional<NamedMaterial> find_material(std::string_view name);
std::vector<NamedMaterial> all_materials();

}  // namespace aureole
