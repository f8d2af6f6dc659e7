#include "ddscat/tables.hpp"

#include <algorithm>

#include "ddscat/free_format.hpp"
#include "io/material_formats.hpp"

namespace aureole::ddscat {
namespace {

using TableRow = std::pair<double, Complex>;

/// The parabola through the two rows on either side, whose curvature best fits the next row beyond each.
Complex by_parabola(std::span<const TableRow> rows, double x) {
  const Index above = std::ranges::upper_bound(rows, x, {}, &TableRow::first) - rows.begin();
  if (above == std::ssize(rows)) return rows.back().second;
  if (above == 0) return rows.front().second;
  const auto [x1, y1] = rows[above - 1];
  const auto [x2, y2] = rows[above];
  const auto chord = [&](double at) { return y1 + (y2 - y1) * ((at - x1) / (x2 - x1)); };
  const auto bend = [&](double at) { return (at - x1) * (at - x2); };
  Complex overlap;
  double norm = 0;
  for (const Index beyond : {above - 2, above + 1}) {
    if (beyond < 0 || beyond >= std::ssize(rows)) continue;
    const auto [at, value] = rows[beyond];
    overlap += bend(at) * (value - chord(at));
    norm += square(bend(at));
  }
  return chord(x) + (norm > 0 ? overlap / norm * bend(x) : 0);
}

}  // namespace

Material read_table(const std::string& path) {
  TextReader file(path);
  if (!file.next_line()) throw Error("{} is empty", path);  // that line is the title
  if (!file.next() || !is_ddscat_key(file))
    file.fail("expected the five numbers of the columns of the wavelength, n, k and the permittivity's two parts");
  DdscatRows table = read_ddscat_rows(file, nullptr);
  if (table.rows.empty()) file.fail("expected rows of optical constants");
  std::ranges::stable_sort(table.rows, {}, &TableRow::first);
  const auto index = [table = std::make_shared<const DdscatRows>(std::move(table)), path](double wavelength) {
    constexpr double rounding = 1e-5;  // of wavelengths, and of the constant that turns energies into them
    const double shortest = table->rows.front().first, longest = table->rows.back().first;
    if (wavelength < shortest * (1 - rounding) || wavelength > longest * (1 + rounding))
      throw Error("{} covers the wavelengths from {:g} to {:g}, not {:g}", path, shortest, longest, wavelength);
    const Complex value = by_parabola(table->rows, wavelength);
    return table->are_permittivities ? index_of_permittivity(value) : value;
  };
  return Material::function(index, path);
}

std::vector<double> read_values(const std::string& path) {
  FreeFormat file(path);
  file.line("a title");
  std::vector<double> values;
  do {
    values.push_back(file.lone_positive("a value"));
  } while (!file.is_at_end());
  return values;
}

}  // namespace aureole::ddscat
