// Opacities by mass and phase matrices of particles in random orientation, for libRadtran and RADMC-3D.
#include "io/exports.hpp"
#include "io/netcdf_file.hpp"
#include "io/version.hpp"
#include "results/combine.hpp"
#include "results/expansion.hpp"

namespace aureole {
namespace {

constexpr std::size_t f11 = 0, f12 = 1, f22 = 5, f33 = 10, f34 = 11, f44 = 15;

void ask_for_bulk(Config& config) {
  WantedResults& wanted = config.wanted;
  if (!wanted.density && wanted.densities.empty())
    throw Error("-export: the opacities are for a gram of particles, so give -density");
  wanted.expansion = true;
}

/// What both formats hold of a point.
struct BulkPoint {
  BulkPoint(const Dataset& results, Index point) : own(checked(point_of(results, point))), matrix(own) {}

  static Dataset checked(Dataset point) {
    if (!has_phase_matrix(point))
      throw Error("-export: the table needs a Mueller matrix in random orientation, as by -orient avg -expansion");
    if (!point.contains("MEC")) throw Error("-export: the opacities are for a gram of particles, so give -density");
    return point;
  }

  /// Both programs take the matrix as linear in cos theta between the angles. With so many equal steps, that keeps
  /// its integral to the 1e-4 that RADMC-3D asks for.
  Index steps_for_lines() const {
    constexpr double tolerance = 5e-5;
    constexpr Index most_steps = 5760;
    for (Index steps = 180;; steps *= 2) {
      double mean = 0;
      for (Index i = 0; i <= steps; ++i) {
        const double theta = pi * double(i) / double(steps), step = pi / double(steps);
        const double width = std::cos(std::max(theta - step, 0.0)) - std::cos(std::min(theta + step, pi));
        mean += matrix.at(theta)[f11] * width / 4;
      }
      if (std::abs(mean - 1) < tolerance || steps == most_steps) return steps;
    }
  }

  Dataset own;
  PhaseMatrix matrix;
};

/// The points of a sheet by wavelength and then by size, and the steps of the angle that serve them all.
std::pair<std::vector<BulkPoint>, Index> bulk_points(const Dataset& results, const Sheet& sheet) {
  std::vector<BulkPoint> points;
  Index steps = 0;
  for (std::size_t colour = 0; colour < sheet.front().size(); ++colour) {
    for (const std::vector<Index>& row : sheet)
      steps = std::max(steps, points.emplace_back(results, row[colour]).steps_for_lines());
  }
  return {std::move(points), steps};
}

std::string title_of(const Dataset& results, const Sheet& sheet) {
  const std::string first = place_of(results, sheet.front().front());
  return "Written by " + program_title(false) + (first.empty() ? "" : "; the first point has " + first);
}

/// In the layout of the files that libRadtran's tool mie writes, with the six elements of its ice crystals.
std::string libradtran_file(const Dataset& results, const Sheet& sheet) {
  constexpr std::array elements{f11, f12, f33, f34, f22, f44};
  constexpr double per_km_for_gram_in_cubic_metre = 1000;  // of 1 m^2/g
  constexpr int layout_version = 20110916;
  const auto [points, steps] = bulk_points(results, sheet);
  std::vector<std::vector<MuellerMatrix>> moments;
  std::vector<double> wavelengths, radii, extinction, albedo, asymmetry, density, moment_counts;
  for (const BulkPoint& point : points) {
    const Dataset& own = point.own;
    if (moments.size() % sheet.size() == 0) wavelengths.push_back(own.value("wavelength"));
    if (moments.size() < sheet.size()) radii.push_back(effective_radius(own));
    const std::vector<MuellerMatrix>& added = moments.emplace_back(point.matrix.legendre_moments());
    moment_counts.insert(moment_counts.end(), elements.size(),
                         double(significant_degrees({added.front().data(), added.size() * added.front().size()})));
    extinction.push_back(per_km_for_gram_in_cubic_metre * own.value("MEC"));
    albedo.push_back(own.value("albedo"));
    asymmetry.push_back(added[1][f11] / 3);
    density.push_back(3 * own.value("Qext") / (4 * effective_radius(own) * own.value("MEC")));
  }
  constexpr Index most_streams = 256;  // uvspec wants room for more moments than it has streams
  const Index most_moments = std::max(Index(std::ranges::max(moment_counts)), most_streams + 1);
  std::vector<double> angles, phase, coefficients;
  for (std::size_t i = 0; i < points.size(); ++i) {
    std::vector<MuellerMatrix> table(steps + 1);  // from backwards to forwards
    for (Index j = 0; j <= steps; ++j) table[j] = points[i].matrix.at(pi * double(steps - j) / double(steps));
    moments[i].resize(most_moments);
    for (const std::size_t element : elements) {
      const double sign = element == f34 ? -1 : 1;  // its Mie code has the time factor exp(+iwt)
      for (Index j = 0; j <= steps; ++j) {
        angles.push_back(180 * double(steps - j) / double(steps));
        phase.push_back(sign * table[j][element]);
      }
      for (Index l = 0; l < most_moments; ++l) coefficients.push_back(sign * moments[i][l][element]);
    }
  }

  const Axis lam = Axis::counting("nlam", std::ssize(wavelengths)), reff = Axis::counting("nreff", std::ssize(radii)),
             phamat = Axis::counting("nphamat", std::ssize(elements)), theta = Axis::counting("nthetamax", steps + 1);
  Dataset file;
  file.set({"wavelen", "micrometer", "wavelength"}, {lam}, wavelengths);
  file.set({"reff", "micrometer", "effective radius"}, {reff}, radii);
  file.set({"ntheta", "-", "number of scattering angles", Rule::count}, {lam, reff, phamat},
           std::vector(moment_counts.size(), double(steps + 1)));
  file.set({"theta", "degrees", "scattering angle"}, {lam, reff, phamat, theta}, std::move(angles));
  file.set({"phase", "-", "phase matrix: P11, P12, P33, P34, P22, P44"}, {lam, reff, phamat, theta}, std::move(phase));
  file.set({"nmom", "-", "number of Legendre polynomials", Rule::count}, {lam, reff, phamat}, moment_counts);
  file.set({"pmom", "including factor 2*l+1", "Legendre moments"},
           {lam, reff, phamat, Axis::counting("nmommax", most_moments)}, std::move(coefficients));
  file.set({"ext", "km^-1/(g/m^3)", "extinction coefficient"}, {lam, reff}, extinction);
  file.set({"ssa", "-", "single scattering albedo"}, {lam, reff}, albedo);
  file.set({"gg", "-", "asymmetry factor"}, {lam, reff}, asymmetry);
  file.set({"rho", "g/cm^3", "density of the particles"}, {lam, reff}, density);
  return netcdf_part().encode_plainly(file, {{"file_info", title_of(results, sheet)}},
                                      {{"version", layout_version}, {"complete_moments", 1}});
}

/// The format 1 of dustkapscatmat_*.inp. Z is in cm^2/(g sr).
std::string radmc3d_file(const Dataset& results, const Sheet& sheet) {
  constexpr double square_centimetres = 1e4;  // in a square metre
  const auto [points, steps] = bulk_points(results, sheet);
  std::string text = fmt::format("# {}\n1\n{}\n{}\n\n", title_of(results, sheet), points.size(), steps + 1);
  const auto out = std::back_inserter(text);
  for (const auto& [own, matrix] : points) {
    // The absorption of a clear particle is rounding, of either sign.
    fmt::format_to(out, "{:.10e} {:.10e} {:.10e} {:.10e}\n", own.value("wavelength"),
                   square_centimetres * std::max(own.value("MAC"), 0.0), square_centimetres * own.value("MSC"),
                   matrix.legendre_moments()[1][f11] / 3);
  }
  text += '\n';
  for (Index i = 0; i <= steps; ++i) fmt::format_to(out, "{}\n", 180 * double(i) / double(steps));
  for (const auto& [own, matrix] : points) {
    text += '\n';
    const double scale = square_centimetres * own.value("MSC") / (4 * pi);
    for (Index i = 0; i <= steps; ++i) {
      const MuellerMatrix f = matrix.at(pi * double(i) / double(steps));
      for (const std::size_t element : {f11, f12, f22, f33, f34, f44})
        fmt::format_to(out, "{: .8e}{}", scale * f[element], element == f44 ? '\n' : ' ');
    }
  }
  return text;
}

template <auto file_of, bool by_size>
std::vector<std::string> bulk_files(const Dataset& results, std::optional<double> /*number*/) {
  std::vector<std::string> files;
  for (const Sheet& sheet : sheets_of(results, by_size)) files.push_back(file_of(results, sheet));
  return files;
}

}  // namespace

extern const ExportFormat libradtran_export{
    .name = "libradtran",
    .usage = "",
    .help = "libradtran.cdf, for ic_properties or wc_properties in uvspec. It needs -orient avg and -density.",
    .stem = "libradtran",
    .extension = ".cdf",
    .prepare =
        [](Config& config) {
          ask_for_bulk(config);
          if (!has_module("netcdf")) netcdf_part();  // a build without the part says so now
        },
    .write = bulk_files<libradtran_file, true>};

extern const ExportFormat radmc3d_export{
    .name = "radmc3d",
    .usage = "",
    .help = "dustkapscatmat_aureole.inp, the opacities and scattering matrix for RADMC-3D. It needs the same.",
    .stem = "dustkapscatmat_aureole",
    .extension = ".inp",
    .prepare = ask_for_bulk,
    .write = bulk_files<radmc3d_file, false>};

}  // namespace aureole
