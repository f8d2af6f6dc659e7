// The factors by which RADMC-3D multiplies the absorption of aligned grains, in format 1 of dustkapalignfact_*.inp.
#include <fmt/ranges.h>

#include <map>
#include <ranges>

#include "io/exports.hpp"
#include "io/version.hpp"
#include "model/alignment.hpp"
#include "results/combine.hpp"

namespace aureole {
namespace {

/// The numbers of the elevations from 0 to 90, by the angle between the light and the axis of alignment.
std::map<double, std::size_t> by_angle_from_axis(const std::vector<double>& elevations) {
  std::map<double, std::size_t> numbers;
  for (std::size_t i = 0; i < elevations.size(); ++i) {
    if (elevations[i] >= 0) numbers[90 - elevations[i]] = i;
  }
  if (!numbers.contains(0) || !numbers.contains(90))
    throw Error("-export radmc3d_align needs -orient horizontal or spin, with the elevations 0 and 90 among others");
  return numbers;
}

std::string alignment_file(const Dataset& results, const std::vector<Index>& spectrum) {
  const auto angles =
      by_angle_from_axis(results.contains("Cabs_h") ? results.axis("elevation").values : std::vector<double>{});
  std::string text =
      fmt::format("# Written by {}\n1\n{}\n{}\n\n", program_title(false), spectrum.size(), angles.size());
  std::string factors;
  for (const Index number : spectrum) {
    const Dataset point = point_of(results, number);
    text += fmt::format("{:.10e}\n", point.value("wavelength"));
    const std::vector<double>&across = point.at("Cabs_h").values, &along = point.at("Cabs_v").values;
    double mean = 0;  // over the two polarizations and the cosine
    for (const auto& [first, second] : angles | std::views::pairwise) {
      mean += (std::cos(first.first * degree) - std::cos(second.first * degree)) *
              (across[first.second] + along[first.second] + across[second.second] + along[second.second]) / 4;
    }
    const auto factor = [mean](double absorbed) { return mean > 0 ? std::max(absorbed, 0.0) / mean : 1; };
    factors += '\n';
    for (const std::size_t i : angles | std::views::values)
      factors += fmt::format("{:.8e} {:.8e}\n", factor(across[i]), factor(along[i]));
  }
  return fmt::format("{}\n{:.10g}\n{}", text, fmt::join(angles | std::views::keys, "\n"), factors);
}

}  // namespace

extern const ExportFormat radmc3d_align_export{
    .name = "radmc3d_align",
    .usage = {},
    .help =
        "dustkapalignfact_aureole.inp, the polarized absorption of aligned grains for RADMC-3D. It needs -orient "
        "horizontal or spin.",
    .stem = "dustkapalignfact_aureole",
    .extension = ".inp",
    .prepare =
        [](Config& config) {
          by_angle_from_axis(config.is_aligned() ? elevations_of(config.wanted) : std::vector<double>{});
        },
    .write =
        [](const Dataset& results, std::optional<double> /*number*/) {
          std::vector<std::string> files;
          for (const Sheet& sheet : sheets_of(results, false)) files.push_back(alignment_file(results, sheet.front()));
          return files;
        }};

}  // namespace aureole
