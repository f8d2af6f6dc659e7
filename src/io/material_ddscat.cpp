// DDSCAT's tables: a title; the numbers of the columns of the wavelength, n, k and the permittivity's two parts; a
// heading; rows. A zero means no column. A negative number means eV, n - 1 or Re eps - 1. Text may follow on any line.
#include <set>

#include "core/text.hpp"
#include "io/material_formats.hpp"

namespace aureole {

bool is_ddscat_key(const TextReader& file) {
  constexpr Index key_size = 5, most_columns = 20;
  if (file.leading_numbers() < key_size || file.line_number() == 1) return false;
  std::set<Index> columns;
  for (Index i = 0; i < key_size; ++i) {
    const auto column = parse_integer(file.cell(i));
    if (!column || file.cell(i).find('.') != std::string::npos) return false;
    if (*column < -most_columns || *column > most_columns) return false;
    if (*column == 0 ? i == 0 : !columns.insert(std::abs(*column)).second) return false;
  }
  return true;
}

DdscatRows read_ddscat_rows(TextReader& file, const Unit* unit) {
  const bool permittivity = file.integer(1) == 0;
  const Index spectral = file.integer(0), real = file.integer(permittivity ? 3 : 1),
              imaginary = file.integer(permittivity ? 4 : 2);
  if (real == 0) file.fail("no column holds a refractive index or a permittivity");
  const bool less_one = real < 0 || (!permittivity && imaginary < 0);
  if (unit == nullptr) unit = find_unit(spectral < 0 ? "eV" : "um");
  if (!unit->measures(Dimension::spectral)) file.fail("wavelengths cannot be in {}", unit->name);

  const auto value = [&](Index column) { return column == 0 ? 0 : file.real(std::abs(column) - 1); };
  std::vector<std::pair<double, Complex>> rows;
  while (file.next()) {
    if (rows.empty() && file.is_title(3)) continue;
    if (value(spectral) <= 0) file.fail("the wavelength or energy must be positive");
    const Complex cell{value(real) + (less_one ? 1 : 0), value(imaginary)};
    rows.emplace_back(unit->wavelength(value(spectral)), cell);
  }
  return {rows, permittivity,
          fmt::format("{} rows in DDSCAT's format: {} in column {}, {}{} in column {}", rows.size(), unit->name,
                      std::abs(spectral), permittivity ? "eps1" : "n", less_one ? " - 1" : "", std::abs(real))};
}

MaterialFile read_ddscat_table(TextReader& file, const Unit* unit) {
  auto [rows, are_permittivities, summary] = read_ddscat_rows(file, unit);
  for (auto& [wavelength, value] : rows) value = are_permittivities ? index_of_permittivity(value) : value;
  return {Material::table(rows, file.path()), summary};
}

}  // namespace aureole
