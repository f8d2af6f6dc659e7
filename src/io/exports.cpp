#include "io/exports.hpp"

#include <map>
#include <ranges>

#include "results/combine.hpp"

namespace aureole {

extern const ExportFormat libradtran_export, radmc3d_export, radmc3d_align_export, arts_export;

std::span<const ExportFormat> export_formats() {
  static const std::array formats{libradtran_export, radmc3d_export, radmc3d_align_export, arts_export};
  return formats;
}

bool ExportFormat::has_written(std::string_view file) const {
  if (companion != nullptr && companion->has_written(file)) return true;
  if (!file.starts_with(stem) || !file.substr(stem.size()).ends_with(extension)) return false;
  const std::string_view number = file.substr(stem.size(), file.size() - stem.size() - extension.size());
  return number.empty() || (number.front() == '_' && number.find_first_not_of("0123456789", 1) == number.npos);
}

std::vector<std::pair<std::string, std::string>> Export::files(const Dataset& results) const {
  std::vector<std::string> contents = format->write(results, number);
  std::vector<std::pair<std::string, std::string>> files;
  files.reserve(contents.size());
  for (std::string& bytes : contents) {
    const std::string ending = contents.size() > 1 ? fmt::format("_{}", files.size() + 1) : "";
    files.emplace_back(fmt::format("{}{}{}", format->stem, ending, format->extension), std::move(bytes));
  }
  if (format->companion != nullptr) files.append_range(Export{format->companion, number}.files(results));
  return files;
}

double effective_radius(const Dataset& point) { return point.value(point.contains("r_eff") ? "r_eff" : "eq_rad"); }

std::vector<Sheet> sheets_of(const Dataset& results, bool by_size) {
  std::vector<double> wavelengths(results.points()), radii(results.points());
  for (Index i = 0; i < results.points(); ++i) {
    const Dataset point = point_of(results, i);
    if (!has_results(point)) throw Error("-export: there are no results at {}", place_of(results, i));
    wavelengths[i] = point.value("wavelength");
    radii[i] = effective_radius(point);
  }
  struct Direction {
    Index stride = 1, size = 1;
    Index place(Index point) const { return point / stride % size; }
  };
  // The fastest axis along which all these numbers differ by more than a sum over sizes may be off.
  const auto direction_of = [&](const std::vector<double>& numbers, double least_ratio) {
    Index stride = 1;
    for (const Axis& axis : results.swept() | std::views::reverse) {
      auto along = numbers | std::views::stride(stride) | std::views::take(axis.size) | std::ranges::to<std::vector>();
      std::ranges::sort(along);
      const auto are_alike = [&](double a, double b) { return b <= least_ratio * a; };
      if (axis.size > 1 && std::ranges::adjacent_find(along, are_alike) == along.end())
        return Direction{stride, axis.size};
      stride *= axis.size;
    }
    return Direction{};
  };
  const Direction colours = direction_of(wavelengths, 1 + 1e-9);
  // An effective radius differs a little between wavelengths, each of which has its own sizes.
  for (Index i = 0; i < results.points(); ++i) radii[i] = radii[i - colours.place(i) * colours.stride];
  const Direction sizes = by_size ? direction_of(radii, 1.001) : Direction{};

  std::map<Index, Sheet> sheets;  // by their first points
  for (Index i = 0; i < results.points(); ++i) {
    Sheet& sheet = sheets[i - colours.place(i) * colours.stride - sizes.place(i) * sizes.stride];
    sheet.resize(sizes.size);
    sheet[sizes.place(i)].push_back(i);
  }
  for (Sheet& sheet : sheets | std::views::values) {
    for (std::vector<Index>& row : sheet) std::ranges::sort(row, {}, [&](Index i) { return wavelengths[i]; });
    std::ranges::sort(sheet, {}, [&](const std::vector<Index>& row) { return radii[row.front()]; });
  }
  return sheets | std::views::values | std::ranges::to<std::vector>();
}

}  // namespace aureole
