// A reader for each format of optical constants. read_material chooses among them.
#pragma once

#include "core/text_reader.hpp"
#include "io/material_file.hpp"

namespace aureole {

/// A wavelength in um, and n or k there.
using SpectralPoints = std::vector<std::pair<double, double>>;

MaterialFile read_material_yaml(const std::string& path);

/// Whether the row is the five column numbers of a DDSCAT table.
bool is_ddscat_key(const TextReader& file);
struct DdscatRows {
  std::vector<std::pair<double, Complex>> rows;  ///< By the wavelength in um.
  bool are_permittivities;                       ///< Otherwise they are indices.
  std::string summary;
};
/// The file is at that row.
DdscatRows read_ddscat_rows(TextReader& file, const Unit* unit);
MaterialFile read_ddscat_table(TextReader& file, const Unit* unit);

MaterialFile read_material_table(TextReader& file, const Unit* unit);

/// The root with k >= 0 for a passive material, also where the loss is written as -0.
inline Complex index_of_permittivity(Complex permittivity) {
  return std::sqrt(Complex{permittivity.real(), permittivity.imag() + 0.0});
}

}  // namespace aureole
