#include "ddscat/result_text.hpp"

#include <fmt/compile.h>

#include "core/output_file.hpp"
#include "ddscat/fortran_text.hpp"
#include "io/version.hpp"

namespace aureole::ddscat {
namespace {

/// The row that stands for the mean of the polarizations.
constexpr int mean_row = 2;

/// A point's cross sections as efficiencies, by polarization or in their mean.
class EfficiencyRows {
 public:
  EfficiencyRows(const Point& point, const Dataset& results)
      : results_(results), area_(point.geometric_cross_section()), count_(int(results.axis("polarization").size)) {}

  double of(std::string_view name, int row, int component = 0) const {
    if (row == mean_row) return (of(name, 0, component) + of(name, count_ - 1, component)) / 2;
    const std::vector<double>& values = results_.at(name).values;
    return values[row * std::ssize(values) / count_ + component] / area_;
  }
  /// A moment over directions, relative to the scattered power.
  double moment(std::string_view name, int row) const {
    return of("Csca", row) == 0 ? 0 : of(name, row) / of("Csca", row);
  }
  /// For e01, less that for e02.
  double contrast(std::string_view name) const { return of(name, 0) - of(name, 1); }
  Index iterations(int row) const { return Index(results_.at("most_iterations").values[row]); }

  /// A line for each polarization, and one for their mean if there are two.
  std::string lines(const std::function<std::string(int)>& line) const {
    std::string text = "JO=1:" + line(0) + "\n";
    if (count_ == 2) text += "JO=2:" + line(1) + "\nmean:" + line(mean_row) + "\n";
    return text;
  }

 private:
  const Dataset& results_;
  double area_;
  int count_;
};

std::string first_lines(const Target& target) {
  return fmt::format(" DDSCAT --- {}\n TARGET --- {:66.66}\n", version_stamp(), target.title);
}

std::string table_opening(const Parameters& parameters, const std::string& method) {
  std::string text = first_lines(parameters.target);
  text += fmt::format(" {} --- method of solution \n {} --- prescription for polarizabilities\n", method,
                      parameters.polarizability);
  text += fmt::format(" {} --- shape \n{:8} = NAT0 = number of dipoles\n", parameters.target.keyword,
                      parameters.target.sites.size());
  for (const Material& material : parameters.materials) text += fmt::format(" {:60}\n", material.source);
  return text;
}

std::string range_lines(const Parameters& parameters) {
  const auto line = [](const AngleRange& range, std::string_view label) {
    return fmt::format("{}{} = {}{:2}\n", fixed(range.least, 8, 3), fixed(range.most, 8, 3), label, range.count);
  };
  return line(parameters.beta, "beta_min, beta_max ;  NBETA =") +
         line(parameters.theta, "theta_min, theta_max; NTHETA=") +
         line(parameters.phi, "phi_min, phi_max   ;   NPHI =");
}

std::string average_lines(const Parameters& parameters, int width) {
  return fmt::format(
      " Results averaged over{:5} target orientations\n                   and{:{}} incident polarizations\n",
      parameters.views(), parameters.polarizations, width);
}

std::string etasca_line(const Parameters& parameters, std::string_view joint) {
  return fmt::format("{} = ETASCA {}param. controlling # of scatt. dirs used to calculate <cos> etc.\n",
                     fixed(parameters.etasca, 7, 4), joint);
}

/// The .fml files have narrower columns for the same items, and begin most lines of vectors with a blank.
struct Style {
  int length_width, length_decimals, trim;
  std::string_view indent, closing, wavelength;
};
constexpr Style sca_style{14, 6, 0, "", " )", "wavelength (in vacuo, physical units)"};
constexpr Style fml_style{11, 5, 1, " ", ")", "vacuum wavelength (physical units)"};

std::string vector_line(const Style& style, const Vec3& v, std::string_view label) {
  return fmt::format("{}({}{}{}{} = {}\n", style.indent, fixed(v.x, 8, 5), fixed(v.y, 9, 5), fixed(v.z, 9, 5),
                     style.closing, label);
}

std::string axis_lines(const Style& style, const Axes& axes, std::string_view frame) {
  return vector_line(style, axes[0], fmt::format("target axis A1 in {} Frame", frame)).substr(style.indent.size()) +
         vector_line(style, axes[1], fmt::format("target axis A2 in {} Frame", frame));
}

/// `frame` is along the library's axes.
std::string light_lines(const Style& style, const Parameters& parameters, const Point& point, const Frame& frame,
                        std::string_view name, std::string_view short_name) {
  std::string text =
      vector_line(style, point.k * from_library(frame.direction), fmt::format("k vector (latt. units) in {}", name));
  for (int number = 1; const CVec3& state : polarization_states(parameters.directions.jones, frame)) {
    text += style.indent;
    for (int axis = 0; axis < 3; ++axis) {
      const Complex part = from_library(state)[axis];
      text += fmt::format("({},{}{}", fixed(part.real(), 8, 5), fixed(part.imag(), 8, 5), style.closing);
    }
    text += fmt::format("=inc.pol.vec. {} in {}\n", number++, short_name);
  }
  return text;
}

std::string laboratory_lines(const Style& style, const Parameters& parameters, const Point& point) {
  return light_lines(style, parameters, point, laboratory_frame({0, 0, 1}, {}), "Lab Frame", "LF");
}

std::string point_lines(const Style& style, const Parameters& parameters, const Point& point) {
  const auto length = [&](double value) { return fixed(value, style.length_width, style.length_decimals); };
  std::string text = fmt::format("  AEFF={} = effective radius (physical units)\n", length(point.radius));
  text += fmt::format("  WAVE={} = {}\n", length(point.wavelength), style.wavelength);
  text += fmt::format("K*AEFF={} = 2*pi*aeff/lambda\n", length(point.k / point.spacing * point.radius));
  text += fmt::format("NAMBIENT={} = refractive index of ambient medium\n",
                      fixed(parameters.ambient_index, style.length_width - 2, style.length_decimals));
  for (int number = 1; const Complex m : point.indices) {
    const int less = style.trim;
    text += fmt::format("n= ({} ,{}),  eps.= ({} ,{})  |m|kd={} for subs.{:2}\n", fixed(m.real(), 8 - less, 4),
                        fixed(m.imag(), 9 - less, 4), fixed(square(m).real(), 9 - less, 4),
                        fixed(square(m).imag(), 10 - 2 * less, 4), fixed(std::abs(m) * point.k, 9 - less, 5 - less),
                        number++);
  }
  return text + fmt::format("   TOL={} = error tolerance for CCG method\n", scientific(parameters.tolerance, 10, 3));
}

std::string navg_line(Index directions) {
  return fmt::format("  NAVG={:6} = (theta,phi) values used in comp. of Qsca,g\n", directions);
}

std::string method_lines(const Parameters& parameters, const Point& point) {
  const Target& target = parameters.target;
  std::string text = first_lines(target);
  text += fmt::format(" {} --- DDA method\n {} --- CCG method\n {} --- shape\n", parameters.polarizability,
                      parameters.solver, target.keyword);
  text += fmt::format("{:4} = JPBC\n", int(target.periods.y > 0) + 2 * int(target.periods.z > 0));
  text += fmt::format("{:4} = JTRQ (= 1 if torques are calculated)\n", int(parameters.torque));
  text += fmt::format("{:4} = NCOMP = number of compositions\n", parameters.materials.size());
  text += fmt::format("{:8}     = NAT0 = number of dipoles\n", target.sites.size());
  text += fixed(target.spacing_over_radius(), 12, 8) + " = d/aeff for this target [d=dipole spacing]\n";
  return text + fixed(point.spacing, 12, 6) + " = d (physical units)\n";
}

std::string extent_lines(const Target& target, const Point& point) {
  std::string text = "----- physical extent of target volume in Target Frame ------\n";
  for (int axis = 0; axis < 3; ++axis) {
    const double least = double(target.box.low[axis]) + target.offset[axis] - 0.5,
                 most = least + double(target.box.size[axis]);
    text += fmt::format("{}{} = {name}min,{name}max (physical units)\n", fixed(point.spacing * least, 14, 6),
                        fixed(point.spacing * most, 14, 6), fmt::arg("name", "xyz"[axis]));
  }
  return text;
}

std::string angle_lines(const Style& style, const View& view) {
  const auto line = [&](std::string_view name, double angle, std::string_view meaning) {
    return fmt::format("{}{}={} = {}\n", style.indent, name, fixed(angle, 8 - style.trim, 3), meaning);
  };
  return line("BETA ", view.beta, "rotation of target around A1") +
         line("THETA", view.theta, "angle between A1 and k") + line(" PHI ", view.phi, "rotation of A1 around k");
}

std::string torque_lines(const EfficiencyRows& q) {
  return "       Qtrqinc(1) Qtrqinc(2) Qtrqinc(3) Qtrqsca(1) Qtrqsca(2) Qtrqsca(3)   Qtrq(1)    Qtrq(2)    Qtrq(3)\n" +
         q.lines([&](int row) {
           std::array<std::string, 3> parts;
           for (int axis = 0; axis < 3; ++axis) {
             const double incident = q.of("Ctrq_incident", row, axis), scattered = q.of("Ctrq_scattered", row, axis);
             parts[0] += scientific(incident, 11, 3);
             parts[1] += scientific(scattered, 11, 3);
             parts[2] += scientific(incident + scattered, 11, 3);
           }
           return parts[0] + parts[1] + parts[2];
         });
}

std::string three_efficiencies(const EfficiencyRows& q, int row, int width) {
  return scientific(q.of("Cext", row), width, 4) + scientific(q.of("Cabs", row), width, 4) +
         scientific(q.of("Csca", row), width, 4);
}

/// Qsca's first two moments over it, and Qbk.
std::string shape_of_pattern(const EfficiencyRows& q, int row) {
  return scientific(q.moment("Csca.g", row), 12, 4) + scientific(q.moment("Csca.cos2", row), 11, 4) +
         scientific(q.of("dCbk", row), 11, 4);
}

std::string isolated_lines(const Parameters& parameters, const Measured& measured) {
  const EfficiencyRows q(measured.point, measured.results);
  std::string text = "         Qext        Qabs        Qsca      g(1)=<cos>  <cos^2>     Qbk       Qpha\n";
  text += q.lines([&](int row) {
    return three_efficiencies(q, row, 12) + shape_of_pattern(q, row) + scientific(q.of("Cpha", row), 12, 4);
  });
  if (parameters.polarizations == 2)
    text += fmt::format("Qpol={}{:>58}{}\n", scientific(q.contrast("Cext"), 12, 4),
                        "dQpha=", scientific(q.contrast("Cpha"), 12, 4));
  text += "        Qsca*g(1)   Qsca*g(2)   Qsca*g(3)   iter  mxiter  Nsca\n";
  text += q.lines([&](int row) {
    std::string line;
    for (int axis = 0; axis < 3; ++axis) line += scientific(q.of("Csca.g", row, axis), 12, 4);
    if (row == mean_row) return line;
    return line + fmt::format(" {:6} {:6} {:6}", q.iterations(row), parameters.max_iterations.value_or(0),
                              measured.directions);
  });
  return parameters.torque ? text + torque_lines(q) : text;
}

std::string array_mean_lines(const Parameters& parameters, const Measured& measured) {
  const EfficiencyRows q(measured.point, measured.results);
  std::string text =
      "         Qext       Qabs       Qsca\n" + q.lines([&](int row) { return three_efficiencies(q, row, 12); });
  if (parameters.polarizations == 1) return text + fmt::format("{:>55}\n", "iter  mxiter");
  text.insert(text.rfind("mean:"), " ");
  return text + fmt::format("Qpol={}\n", scientific(q.contrast("Cext"), 12, 4));
}

std::string array_view_lines(const Parameters& parameters, const View& view, const Measured& measured) {
  const Vec3& periods = parameters.target.periods;
  if (parameters.target.period_count() == 1) {
    const std::string_view pointer = "*** the cross sections of one cell are in the .avg file and in qtable ***\n";
    return fmt::format("(dC_ext/dLength) / lambda =\n{}", parameters.polarizations == 2 ? pointer : "");
  }
  const Point& point = measured.point;
  const EfficiencyRows q(point, measured.results);
  const double lit_area =
      periods.y * periods.z * square(point.spacing) * std::abs(from_library(view.frame.direction).x);
  return " absorption coeff.  iter  mxiter\n " + q.lines([&](int row) {
    const std::string share = scientific(q.of("Cabs", row) * point.geometric_cross_section() / lit_area, 12, 4);
    return row == mean_row
               ? share
               : share + fmt::format(" {:5} {:5}", q.iterations(row), parameters.max_iterations.value_or(0));
  });
}

/// An isolated target's second analyser is along increasing phi, which is against the perpendicular.
double analyser_sign(const Parameters& parameters) { return parameters.target.period_count() == 0 ? -1 : 1; }

std::string coherency_lines(const Parameters& parameters, std::span<const Direction> directions,
                            const Dataset& results) {
  std::string text =
      "**** Selected scattering directions  [note: incident pol state 1 is FIXED!]\n"
      " ND THETA   PHI <|f11|^2> <|f21|^2> Re<f11*f21> Im<f11*f21>\n";
  const double sign = analyser_sign(parameters);
  for (std::size_t i = 0; i < directions.size(); ++i) {
    const auto powers = std::span(results.at("coherency").values).subspan(4 * i, 4);
    text +=
        fmt::format("{:3}{}{}{}{}{}{}\n", i + 1, fixed(directions[i].angles[0], 6, 1),
                    fixed(directions[i].angles[1], 6, 1), scientific(powers[0], 10, 3), scientific(powers[1], 10, 3),
                    scientific(sign * powers[2], 11, 3), scientific(sign * powers[3], 11, 3));
  }
  return text;
}

std::string direction_lines(const Parameters& parameters, const View& view, const Measured& measured,
                            std::string_view angles) {
  const std::vector<Direction> directions = parameters.directions.in_view(view.frame, measured.point.k);
  if (parameters.polarizations == 1) return coherency_lines(parameters, directions, measured.results);
  constexpr std::size_t wide_columns = 2;
  const std::vector<int>& elements = parameters.elements;
  std::string text =
      fmt::format("            Mueller matrix elements for selected scattering directions in {:12}\n{}    Pol.",
                  parameters.directions.in_target_frame ? "Target Frame" : "Lab Frame", angles);
  for (std::size_t column = 0; column < elements.size(); ++column)
    text += fmt::format("{:>{}}{}", "S_", column == 0 ? 6 : column <= wide_columns ? 10 : 9, elements[column]);
  text += '\n';
  const std::span all = measured.results.at("mueller").values;
  for (std::size_t i = 0; i < directions.size(); ++i) {
    const auto s = [&](int element) { return all[16 * i + 4 * (element / 10 - 1) + element % 10 - 1]; };
    text += fixed(directions[i].angles[0], 6, 2) + fixed(directions[i].angles[1], 7, 2);
    text += fixed(s(11) > 0 ? std::hypot(s(21), s(31)) / s(11) : 0, 9, 5);
    for (std::size_t column = 0; column < elements.size(); ++column)
      text += column < wide_columns ? scientific(s(elements[column]), 12, 4) : scientific(s(elements[column]), 11, 3);
    text += '\n';
  }
  return text;
}

std::string amplitude_legend(const Target& target, const Point& point) {
  const Vec3& periods = target.periods;
  const auto number = [](double value) { return scientific(value, 10, 3); };
  if (target.period_count() == 0) return "     Finite target:\n     e_m dot E(r) = i*exp(ikr)*f_ml*E_inc(0)/(kr)\n";
  if (target.period_count() == 2) {
    return fmt::format(
        "     Target periodic in y,z directions with L_y/d,L_z/d={}{}  kL_y={} kL_z={}\n"
        "      e_m dot E(r) = exp(ikr)*f_ml*[e_l dot E_inc(0)]\n",
        number(periods.y), number(periods.z), number(point.k * periods.y), number(point.k * periods.z));
  }
  return fmt::format(
      "     Target periodic in {0} direction with L_{0}/d={1}  kL_{0} = {2}\n"
      "     e_m dot E(r) = exp(ikr)*f_ml*[e_l dot E_inc(0)]/sqrt(kR)     [R = dist. from target]\n",
      periods.y > 0 ? 'y' : 'z', number(length(periods)), number(point.k * length(periods)));
}

}  // namespace

std::string version_stamp() { return fmt::format("{:26.26}", "DDSCAT 7.3.3 aureole " + version()); }

Efficiencies efficiencies_of(const Point& point, const Dataset& results) {
  const EfficiencyRows q(point, results);
  return {q.of("Cext", mean_row), q.of("Cabs", mean_row), q.of("Csca", mean_row)};
}

std::string sca_text(const Parameters& parameters, const View& view, const Measured& measured) {
  const Target& target = parameters.target;
  const Point& point = measured.point;
  const int periods = target.period_count();
  std::string text =
      method_lines(parameters, point) + extent_lines(target, point) + point_lines(sca_style, parameters, point);
  text += axis_lines(sca_style, target.axes, "Target") + (periods == 0 ? navg_line(measured.directions) : "");
  text += light_lines(sca_style, parameters, point, view.frame, "TF", "TF") +
          axis_lines(sca_style, view.target_axes, "Lab");
  text += laboratory_lines(sca_style, parameters, point) + angle_lines(sca_style, view);
  text += periods == 0 ? etasca_line(parameters, "= ") + isolated_lines(parameters, measured)
                       : array_view_lines(parameters, view, measured);
  return text + direction_lines(parameters, view, measured, periods == 1 ? " alpha   zeta" : " theta    phi");
}

std::string avg_text(const Parameters& parameters, const View& last, const Measured& measured) {
  const Point& point = measured.point;
  const bool is_isolated = parameters.target.period_count() == 0;
  std::string text = method_lines(parameters, point) + point_lines(sca_style, parameters, point);
  text += axis_lines(sca_style, parameters.target.axes, "Target") + (is_isolated ? navg_line(measured.directions) : "");
  text += laboratory_lines(sca_style, parameters, point) + range_lines(parameters) + "\n";
  text += (is_isolated ? etasca_line(parameters, "= ") : "") + average_lines(parameters, 5);
  text += is_isolated ? isolated_lines(parameters, measured) : array_mean_lines(parameters, measured);
  return text + direction_lines(parameters, last, measured, " theta    phi");
}

std::string fml_text(const Parameters& parameters, const View& view, const Measured& measured) {
  const Target& target = parameters.target;
  const Point& point = measured.point;
  std::string text = first_lines(target);
  text += fmt::format(" {} --- method of solution \n {} --- prescription for polarizabilies\n", parameters.solver,
                      parameters.polarizability);
  text += fmt::format(" {} --- shape \n{:7} = NAT0 = number of dipoles\n", target.keyword, target.sites.size());
  text += point_lines(fml_style, parameters, point) + navg_line(measured.directions) +
          axis_lines(fml_style, target.axes, "Target");
  text += light_lines(fml_style, parameters, point, view.frame, "TF", "TF") +
          laboratory_lines(fml_style, parameters, point);
  text += angle_lines(fml_style, view) + amplitude_legend(target, point) +
          "     m=1 in scatt. plane, m=2 perp to scatt. plane\n\n";
  text += std::array{" theta   phi", " alpha  zeta", " alpha   phi"}.at(target.period_count());
  text += "  Re(f_11)   Im(f_11)   Re(f_21)   Im(f_21)   Re(f_12)   Im(f_12)   Re(f_22)   Im(f_22)\n";
  auto next = measured.results.at("amplitude").complex_values().begin();
  for (const Direction& direction : parameters.directions.in_view(view.frame, point.k)) {
    text += fixed(direction.angles[0], 6, 1) + fixed(direction.angles[1], 6, 1);
    for (int column = 0; column < 2 * parameters.polarizations; ++column) {
      const Complex f = *next++ * (column % 2 == 0 ? 1 : analyser_sign(parameters));
      text += scientific(f.real(), 11, 3) + scientific(f.imag(), 11, 3);
    }
    text += '\n';
  }
  return text;
}

TableTexts table_headings(const Parameters& parameters) {
  const std::string opening = table_opening(parameters, parameters.fft) + range_lines(parameters);
  return {opening + etasca_line(parameters, "(") + average_lines(parameters, 3) +
              "   aeff       wave       Q_ext     Q_abs      Q_sca     g(1)=<cos>  <cos^2>    Q_bk       Nsca\n",
          opening + average_lines(parameters, 3) +
              (parameters.polarizations == 2 ? "   aeff       wave       Q_pha       Q_pol       Q_cpol\n"
                                             : "   aeff       wave      Q_pha\n"),
          table_opening(parameters, parameters.solver) +
              "  wave(um)   f(cm-1)     Re(m)     Im(m)     Re(eps)   Im(eps)\n"};
}

TableTexts table_rows(const Parameters& parameters, const Measured& measured) {
  const Point& point = measured.point;
  const EfficiencyRows q(point, measured.results);
  const std::string wavelength = scientific(point.wavelength, 11, 4),
                    start = scientific(point.radius, 11, 4) + wavelength;
  std::string phases = scientific(q.of("Cpha", mean_row), 12, 4);
  if (parameters.polarizations == 2)
    phases += scientific(q.contrast("Cext"), 12, 4) + scientific(q.contrast("Cpha"), 12, 4);
  constexpr double micrometres_in_centimetre = 1e4;
  const Complex m = point.indices.front();
  return {fmt::format("{}{}{} {:5}\n", start, three_efficiencies(q, mean_row, 11), shape_of_pattern(q, mean_row),
                      measured.directions),
          start + phases + "\n",
          wavelength + scientific(micrometres_in_centimetre / point.wavelength, 11, 4) + scientific(m.real(), 10, 3) +
              scientific(m.imag(), 10, 3) + scientific(square(m).real(), 11, 3) + scientific(square(m).imag(), 10, 3) +
              "\n"};
}

void write_target(const Target& target, const std::filesystem::path& path) {
  const auto line = [](const Vec3& v, std::string_view meaning) {
    return fmt::format(" {:9.6f} {:9.6f} {:9.6f} = {}\n", v.x + 0.0, v.y + 0.0, v.z + 0.0, meaning);
  };
  const bool has_angles =
      std::ranges::any_of(target.crystals, [](const Crystal& crystal) { return crystal.angles != Angles{}; });
  std::string text = fmt::format(" >{}: {}\n{:10} = NAT\n", target.keyword, target.title, target.sites.size());
  text += line(target.axes[0], "A_1 vector") + line(target.axes[1], "A_2 vector") +
          line({1, 1, 1}, "lattice spacings (d_x,d_y,d_z)/d");
  text += line(target.offset, "lattice offset x0(1-3) = (x_TF,y_TF,z_TF)/d for dipole 0 0 0");
  text += fmt::format("     JA   IX   IY   IZ ICOMP(x,y,z){}\n", has_angles ? "  theta_DF  phi_DF  beta_DF" : "");
  std::vector<std::string> endings;
  for (const auto& [materials, angles] : target.crystals) {
    std::string& ending =
        endings.emplace_back(fmt::format(FMT_COMPILE(" {} {} {}"), materials[0], materials[1], materials[2]));
    if (has_angles) ending += fmt::format(FMT_COMPILE(" {:.7f} {:.7f} {:.7f}"), angles.theta, angles.phi, angles.beta);
  }
  OutputFile file(path);
  file.write(text);
  fmt::memory_buffer rows;
  for (Index number = 1; const auto& [cell, crystal] : target.sites) {
    fmt::format_to(fmt::appender(rows), FMT_COMPILE("{:7} {:4} {:4} {:4}{}\n"), number++, cell.x, cell.y, cell.z,
                   endings[crystal]);
    constexpr std::size_t chunk = 1 << 16;
    if (rows.size() < chunk && number <= std::ssize(target.sites)) continue;
    file.write({rows.data(), rows.size()});
    rows.clear();
  }
  file.close();
}

}  // namespace aureole::ddscat
