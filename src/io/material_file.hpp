#pragma once

#include "core/args.hpp"
#include "core/units.hpp"
#include "physics/material.hpp"

namespace aureole {

struct MaterialFile {
  Material material;
  std::string summary;  ///< How it was read.
};

/// Reads optical constants in any of the forms of doc/inputs.md. `unit`, if not null, is that of a table's wavelengths
/// or energies.
MaterialFile read_material(const std::string& path, const Unit* unit);

/// Takes a file's name, and perhaps a unit.
Material parse_material_file(Args& args);

/// Takes one material in any of the forms of doc/materials.md. A number is a real index.
Material parse_material(Args& args);

/// Takes all that is left. Numbers that follow each other go in pairs, as real and imaginary parts.
std::vector<Material> parse_materials(Args& args);

}  // namespace aureole
