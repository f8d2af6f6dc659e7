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

/// Takes one material: a real index, or a file and perhaps its unit.
Material parse_material(Args& args);

}  // namespace aureole
