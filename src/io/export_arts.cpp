// SingleScatteringData and ScatteringMetaData, both in version 3, as the ARTS User Guide describes them in its chapter
// on scattering media. Units are SI.
#include <fmt/ranges.h>

#include <map>
#include <ranges>

#include "io/exports.hpp"
#include "io/version.hpp"
#include "model/alignment.hpp"
#include "results/combine.hpp"
#include "results/expansion.hpp"

namespace aureole {
namespace {

constexpr double metres_in_um = 1e-6, square_metres_in_um2 = 1e-12;

/// The elevations at which light has the phase matrix's own zenith angles.
std::vector<double> elevations_on_zenith_grid(Index steps) {
  std::vector<double> elevations(steps + 1);
  for (Index i = 0; i <= steps; ++i) elevations[i] = 90 - 180 * double(i) / double(steps);
  return elevations;
}

void ask_for_arts(Config& config) {
  WantedResults& wanted = config.wanted;
  if (!wanted.density && wanted.densities.empty())
    throw Error("-export arts: the meta data hold the particle's mass, so give -density");
  wanted.geometry = true;
  if (!config.is_aligned()) {
    wanted.expansion = true;
    return;
  }
  const Index steps = phase_matrix_steps(wanted);
  if (!wanted.mueller) throw Error("-export arts cannot be used with -scat_matr none or ampl");
  if (steps % 2 != 0) throw Error("-export arts: the zenith angles must include 90 degrees, so -ntheta must be even");
  if (!wanted.elevations.empty()) throw Error("-export arts takes its elevations from -ntheta; leave out -elevation");
  wanted.theta_steps = steps;
  wanted.elevations = elevations_on_zenith_grid(steps);
}

/// One scattering element: the points of its file, by ascending frequency and then temperature.
struct ScatteringElement {
  std::vector<Index> points;
  std::vector<double> temperatures;
};

/// A variable named T is the temperature, and joins the sheets that differ only in it.
std::vector<ScatteringElement> scattering_elements(const Dataset& results, std::optional<double> temperature) {
  const auto swept = std::ranges::find(results.swept(), "T", &Axis::name);
  const bool is_swept = swept != results.swept().end();
  if (is_swept && temperature) throw Error("-export arts: the variable T gives the temperatures; name no other");
  constexpr double melting_point = 273.15;
  const std::vector<double> temperatures = is_swept ? swept->values : std::vector{temperature.value_or(melting_point)};
  Index stride = 1;
  for (auto later = swept; is_swept && ++later != results.swept().end();) stride *= later->size;

  std::map<Index, std::map<double, std::vector<Index>>> spectra;  // by element, then temperature
  for (const Sheet& sheet : sheets_of(results, false)) {
    const Index first = sheet.front().front(), place = first / stride % std::ssize(temperatures);
    spectra[first - place * stride][temperatures[place]] = sheet.front();
  }
  std::vector<ScatteringElement> elements;
  elements.reserve(spectra.size());
  for (const auto& by_temperature : spectra | std::views::values) {
    ScatteringElement& element = elements.emplace_back();
    element.temperatures.assign_range(by_temperature | std::views::keys);
    for (std::size_t colour = by_temperature.begin()->second.size(); colour-- > 0;) {
      for (const std::vector<Index>& spectrum : by_temperature | std::views::values)
        element.points.push_back(spectrum[colour]);
    }
  }
  return elements;
}

/// The angles and the matrices of some points, one after another. Areas are in um^2.
struct SingleScattering {
  void add_totally_random(const Dataset& point) {
    constexpr std::array<std::size_t, 6> stored{0, 1, 5, 10, 11, 15};  // F11, F12, F22, F33, F34 and F44
    const PhaseMatrix matrix(point);
    zeniths = point.axis("theta").values;
    for (const double angle : zeniths) {
      MuellerMatrix f = matrix.at(angle * degree);
      f[0] = std::max(f[0], 0.0);
      for (const std::size_t element : stored) phase.push_back(point.value("Csca_whole") / (4 * pi) * f[element]);
    }
    extinction.push_back(point.value("Cext"));
    absorption.push_back(physical_absorption(point.value("Cabs"), point.value("Cext")));
  }

  /// ARTS has only the azimuths up to 180 degrees, as if each particle came with its mirror image. That has the
  /// opposite azimuth, and the other sign of U and V.
  void add_azimuthally_random(const Dataset& point) {
    zeniths = azimuths = point.axis("zenith").values;
    const Index count = std::ssize(zeniths), turn = point.axis("azimuth").size;
    if (point.axis("elevation").values != elevations_on_zenith_grid(count - 1))
      throw Error("-export arts: the table's elevations must be those of its zenith angles, from 90 to -90");
    const std::vector<double>& z = point.at("phase_matrix").values;
    for (const auto [scattered, azimuth, incident, element] :
         std::views::cartesian_product(std::views::iota(Index{0}, count), std::views::iota(Index{0}, count),
                                       std::views::iota(Index{0}, count), std::views::iota(0, 16))) {
      const auto at = [&](Index own) { return z[((incident * count + scattered) * turn + own) * 16 + element]; };
      const double sign = (element / 4 < 2) == (element % 4 < 2) ? 1 : -1;
      const double mean = (at(azimuth) + sign * at((turn - azimuth) % turn)) / 2;
      phase.push_back(element == 0 ? std::max(mean, 0.0) : mean);
    }
    const std::vector<double>&k = point.at("extinction_matrix").values, &a = point.at("absorption_vector").values;
    for (Index i = 0; i < count; ++i) {
      extinction.insert(extinction.end(), {k[16 * i], k[16 * i + 1], k[16 * i + 11]});  // Kjj, K12 and K34
      absorption.insert(absorption.end(), {physical_absorption(a[4 * i], k[16 * i]), a[4 * i + 1]});
    }
  }

  /// ARTS refuses the rounding that leaves these bounds.
  static double physical_absorption(double absorbed, double extinguished) {
    return std::max(0.0, std::min(absorbed, extinguished));
  }

  std::vector<double> zeniths, azimuths, phase, extinction, absorption;
};

/// The texts are our own and names of variables, which need no escapes.
std::string arts_string(std::string_view text) { return fmt::format("<String>\n\"{}\"\n</String>\n", text); }

std::string arts_vector(const std::vector<double>& values) {
  return fmt::format("<Vector nelem=\"{}\">\n{:.12g}\n</Vector>\n", values.size(), fmt::join(values, "\n"));
}

/// The last axis takes the numbers that the others leave.
std::string arts_areas(std::vector<std::size_t> shape, const std::vector<double>& areas) {
  constexpr std::array names{"nlibraries", "nvitrines", "nshelves", "nbooks", "npages", "nrows", "ncols"};
  shape.push_back(std::ranges::fold_left(shape, areas.size(), std::divides{}));
  std::string text = fmt::format("<Tensor{}", shape.size());
  const auto out = std::back_inserter(text);
  for (const auto& [name, size] : std::views::zip(std::span(names).last(shape.size()), shape))
    fmt::format_to(out, " {}=\"{}\"", name, size);
  text += ">\n";
  for (std::size_t i = 0; i < areas.size(); ++i)
    fmt::format_to(out, "{:.7e}{}", square_metres_in_um2 * areas[i], (i + 1) % shape.back() == 0 ? '\n' : ' ');
  return text + fmt::format("</Tensor{}>\n", shape.size());
}

std::string arts_document(std::string_view type, const std::string& body) {
  return fmt::format(
      "<?xml version=\"1.0\"?>\n<arts format=\"ascii\" version=\"1\">\n<{0} version=\"3\">\n{1}</{0}>\n</arts>\n", type,
      body);
}

std::string element_description(const Dataset& results, const ScatteringElement& element) {
  const std::string first = place_of(results, element.points.front());
  return first.empty() ? "One particle" : "A particle whose first point has " + first;
}

std::string single_scattering_file(const Dataset& results, const ScatteringElement& element) {
  constexpr double speed_of_light = 299'792'458;
  const bool is_aligned = results.contains("phase_matrix");
  if (!is_aligned && !has_phase_matrix(results))
    throw Error("-export arts: the table needs the matrices of -orient avg, horizontal or spin");
  const std::size_t temperatures = element.temperatures.size();
  SingleScattering data;
  std::vector<double> frequencies;
  for (std::size_t i = 0; i < element.points.size(); ++i) {
    const Dataset point = point_of(results, element.points[i]);
    if (i % temperatures == 0) frequencies.push_back(speed_of_light / (metres_in_um * point.value("wavelength")));
    is_aligned ? data.add_azimuthally_random(point) : data.add_totally_random(point);
  }
  const std::size_t colours = frequencies.size(), angles = data.zeniths.size(), incident = is_aligned ? angles : 1;
  return arts_document("SingleScatteringData",
                       arts_string(is_aligned ? "azimuthally_random" : "totally_random") +
                           arts_string(element_description(results, element)) + arts_vector(frequencies) +
                           arts_vector(element.temperatures) + arts_vector(data.zeniths) + arts_vector(data.azimuths) +
                           arts_areas({colours, temperatures, angles, incident, incident, 1}, data.phase) +
                           arts_areas({colours, temperatures, incident, 1}, data.extinction) +
                           arts_areas({colours, temperatures, incident, 1}, data.absorption));
}

std::string meta_data_file(const Dataset& results, const ScatteringElement& element) {
  constexpr double kilograms_in_gram = 1e-3;
  const Dataset point = point_of(results, element.points.front());
  if (!point.contains("MEC") || !point.contains("max_dimension"))
    throw Error("-export arts: the meta data need a table that was made with -density and -geometry");
  const double shadow =
      point.value(point.contains("vertical_projected_area") ? "vertical_projected_area" : "mean_projected_area");
  std::string body = arts_string(element_description(results, element)) +
                     arts_string("Discrete dipoles, by " + program_title(false)) + arts_string("As in the run's log");
  for (const double number :
       {kilograms_in_gram * square_metres_in_um2 * point.value("Cext") / point.value("MEC"),
        metres_in_um * point.value("max_dimension"), metres_in_um * std::cbrt(6 * point.value("volume") / pi),
        metres_in_um * std::sqrt(4 * shadow / pi)})
    body += fmt::format("<Numeric>\n{:.7e}\n</Numeric>\n", number);
  return arts_document("ScatteringMetaData", body);
}

template <auto file_of>
std::vector<std::string> arts_files(const Dataset& results, std::optional<double> temperature) {
  const std::vector<ScatteringElement> elements = scattering_elements(results, temperature);
  return elements | std::views::transform([&](const auto& element) { return file_of(results, element); }) |
         std::ranges::to<std::vector>();
}

constexpr ExportFormat arts_meta_data{.name = {},
                                      .usage = {},
                                      .help = {},
                                      .stem = "arts",
                                      .extension = ".meta.xml",
                                      .prepare = nullptr,
                                      .write = arts_files<meta_data_file>};

}  // namespace

extern const ExportFormat arts_export{
    .name = "arts",
    .usage = "[<kelvin>]",
    .help =
        "arts.xml and arts.meta.xml, a scattering element for ARTS. It needs -density, and -orient avg, horizontal or "
        "spin. The temperature is that number, or the variable T of a sweep. Default: 273.15.",
    .stem = "arts",
    .extension = ".xml",
    .prepare = ask_for_arts,
    .write = arts_files<single_scattering_file>,
    .companion = &arts_meta_data};

}  // namespace aureole
