// Versions differ in which items they have, and are told apart by the values that stand where an item may.
#include "ddscat/parameters.hpp"

#include <algorithm>
#include <limits>

#include "ddscat/tables.hpp"

namespace aureole::ddscat {
namespace {

constexpr Index max_points = 1'000'000, max_views = 10'000'000, max_directions = 10'000'000;
constexpr Index max_count = std::numeric_limits<std::int32_t>::max();

std::string keyword_item(FreeFormat& file, std::string_view what, std::initializer_list<std::string_view> choices) {
  std::string keyword = file.keyword(what, choices);
  file.end_item();
  return keyword;
}

Index integer_item(FreeFormat& file, std::string_view what, Index least, Index most) {
  const Index value = file.integer(what, least, most);
  file.end_item();
  return value;
}

void read_methods(FreeFormat& file, Parameters& parameters) {
  file.pass_heading("the preliminaries");  // the title
  file.pass_heading("the choice of torques");
  parameters.torque = keyword_item(file, "the choice of torques", {"DOTORQ", "NOTORQ"}) == "DOTORQ";
  parameters.solver = keyword_item(file, "the solver", {"PBCGS2", "PBCGST", "GPBICG", "QMRCCG", "PETRKP", "SBICGM"});
  parameters.fft = keyword_item(file, "the FFT", {"GPFAFT", "FFTMKL", "FFTW21"});
  parameters.polarizability = keyword_item(file, "the polarizability", {"GKDLDR", "LATTDR", "FLTRCD"});
  if (parameters.polarizability == "FLTRCD") {
    parameters.notes.emplace_back(
        "FLTRCD has the published self-term here. DDSCAT 7.3.3 gives its real part the wrong sign, so results differ, "
        "by several percent at 10 dipoles to a wavelength");
  }
  if (keyword_item(file, "the binary dump", {"NOTBIN", "ORIBIN", "ALLBIN"}) != "NOTBIN")
    parameters.notes.emplace_back(
        "dd.bin is not written, as its layout is not documented; the text files have its numbers");
  file.pass_heading("the allowance of memory");
  file.vector("the three sizes of the allowance of memory");
  file.end_item();
}

void read_materials(FreeFormat& file, Parameters& parameters) {
  const Index count = file.integer("NCOMP, the number of materials", 1, max_materials);
  int needed = 0;
  for (const Crystal& crystal : parameters.target.crystals)
    needed = std::max(needed, std::ranges::max(crystal.materials));
  if (count < needed) file.fail("expected NCOMP to be at least {} for this target, found {}", needed, count);
  file.end_item();
  for (Index i = 1; i <= count; ++i) {
    const std::string path = file.text(fmt::format("the name of the file of material {}", i));
    parameters.materials.push_back(file.on_behalf([&] { return read_table(path); }));
    file.end_item();
  }
}

/// Before 7.2 the tolerance, which is a fraction, comes at once.
void read_near_field(FreeFormat& file, Parameters& parameters) {
  if (const double next = file.number_ahead().value_or(0); next > 0 && next < 1) return;
  parameters.near_field = Parameters::NearField(integer_item(file, "NRFLD", 0, 2));
  if (parameters.near_field == Parameters::NearField::none) {
    file.line("the line of the near field's margins");
  } else {
    Vec3 sides = to_real(parameters.target.box.size);
    for (int axis = 0; axis < 3; ++axis) {
      parameters.lower_margins[axis] = file.real_within("a margin of the near field", 0, longest_side);
      parameters.upper_margins[axis] = file.real_within("a margin of the near field", 0, longest_side);
      sides[axis] *= 1 + parameters.lower_margins[axis] + parameters.upper_margins[axis];
    }
    if (parameters.near_field == Parameters::NearField::both)
      parameters.notes.emplace_back(
          "the near field's B obeys Maxwell's equations here; in DDSCAT 7.3.3 its scattered part does not");
    constexpr double bytes_per_site = 500;
    require_room(sides, file, bytes_per_site);
    file.end_item();
  }
  file.pass_heading("TOL");
}

void read_accuracy(FreeFormat& file, Parameters& parameters) {
  constexpr double least_tolerance = 1e-14, most_tolerance = 0.5;
  parameters.tolerance = std::min(FreeFormat(file).real_within("TOL", least_tolerance, 1), most_tolerance);
  file.lone_positive("TOL");
  file.pass_heading("MXITER");
  if (const double next = file.number_ahead().value_or(1); next <= 0 || next >= 1) {  // before 7.2, GAMMA comes at once
    parameters.max_iterations = integer_item(file, "MXITER", 1, max_count);
    file.pass_heading("GAMMA");
  }
  parameters.gamma = file.real("GAMMA");
  file.end_item();
  file.pass_heading("ETASCA");
  parameters.etasca = file.lone_positive("ETASCA");
}

/// Leaves the file on that line.
std::vector<double> read_series(FreeFormat& file, std::string_view name, const std::string& table) {
  const double first = file.real(fmt::format("the first {}", name)), last = file.real(fmt::format("the last {}", name));
  const Index count = file.integer("their number", 0, max_points);
  constexpr std::array<std::string_view, 4> spacings{"LIN", "INV", "LOG", "TAB"};
  const std::string spacing = file.keyword("their spacing", spacings);
  if (spacing == "TAB") return file.on_behalf([&] { return read_values(table); });
  if (count == 0) file.fail("expected at least one {}", name);
  if (first <= 0 || (count > 1 && last <= 0))
    file.fail("expected a positive {}, found {:g}", name, first <= 0 ? first : last);
  std::vector<double> values{first};
  for (Index i = 1; i < count; ++i) {
    const double share = double(i) / double(count - 1);
    if (spacing == "LIN") values.push_back(std::lerp(first, last, share));
    if (spacing == "INV") values.push_back(1 / std::lerp(1 / first, 1 / last, share));
    if (spacing == "LOG") values.push_back(first * std::pow(last / first, share));
  }
  return values;
}

void read_spectrum(FreeFormat& file, Parameters& parameters) {
  file.pass_heading("the wavelengths");
  parameters.wavelengths = read_series(file, "wavelength", "wave.tab");
  for (const Material& material : parameters.materials) {
    for (const double end : {std::ranges::min(parameters.wavelengths), std::ranges::max(parameters.wavelengths)})
      file.on_behalf([&] { return material.index(end); });
  }
  file.end_item();
  file.pass_heading("NAMBIENT");
  if (!file.has_numbers(3)) {  // before 7.2 the radii come at once
    parameters.ambient_index = file.lone_positive("NAMBIENT");
    file.pass_heading("the radii");
  }
  parameters.radii = read_series(file, "radius", "aeff.tab");
  if (std::ssize(parameters.radii) * std::ssize(parameters.wavelengths) > max_points)
    file.fail("expected at most a million pairs of a wavelength and a radius");
  file.end_item();
}

void read_polarization(FreeFormat& file, Parameters& parameters) {
  file.pass_heading("the polarization e01");
  const CVec3 e{file.complex("the x part of e01"), file.complex("the y part of e01"),
                file.complex("the z part of e01")};
  const double size = std::hypot(std::abs(e.y), std::abs(e.z));
  constexpr double rounding = 1e-6;
  if (!std::isnormal(size) || std::abs(e.x) > rounding * size)
    file.fail("expected a polarization e01 across the beam: (0,0) for x, and not for both y and z");
  parameters.directions.jones = {e.y / size, e.z / size};
  file.end_item();
  parameters.polarizations = int(integer_item(file, "IORTH", 1, 2));
  file.pass_heading("IWRKSC");
  parameters.writes_views = integer_item(file, "IWRKSC", 0, 1) == 1;
  // Until 7.1 there is one more switch.
  if (file.has_numbers(1) && !file.has_numbers(3) && integer_item(file, "IWRPOL", 0, 1) == 1)
    parameters.notes.emplace_back(
        "IWRPOL's .pol files are not written; the near field's files (NRFLD) hold the dipole moments");
}

AngleRange read_range(FreeFormat& file, std::string_view name, Index most) {
  const AngleRange range{file.real(fmt::format("the least {}", name)), file.real(fmt::format("the largest {}", name)),
                         file.integer(fmt::format("the number of values of {}", name), 1, most)};
  file.end_item();
  return range;
}

void read_orientations(FreeFormat& file, Parameters& parameters) {
  file.pass_heading("the orientations");
  parameters.beta = read_range(file, "BETA", max_views);
  parameters.theta = read_range(file, "THETA", max_views / parameters.beta.count);
  parameters.phi = read_range(file, "PHI", max_views / parameters.beta.count / parameters.theta.count);
  if (parameters.phi.count > 1) parameters.polarizations = 2;
  if (parameters.phi.count > 1 && parameters.polarizability == "LATTDR")
    parameters.notes.emplace_back(
        "with LATTDR each PHI has its own polarizabilities here; DDSCAT 7.3.3 mixes those of the first");
  file.pass_heading("the first wavelength, radius and orientation");
  parameters.first_wavelength = file.integer("IWAV, the first wavelength", 0, std::ssize(parameters.wavelengths) - 1);
  parameters.first_radius = file.integer("IRAD, the first radius", 0, std::ssize(parameters.radii) - 1);
  parameters.first_view = integer_item(file, "IORI, the first orientation", 0, parameters.views() - 1);
}

void read_elements(FreeFormat& file, Parameters& parameters) {
  file.pass_heading("NSMELTS");
  const Index count = integer_item(file, "NSMELTS, the number of Mueller elements", -max_count, 16);
  if (count <= 0) {
    file.line("the line of Mueller elements");
    parameters.elements = {11, 21, 31, 41, 12, 13};
    return;
  }
  while (std::ssize(parameters.elements) < count) {
    const auto element = int(file.integer("a Mueller element", 11, 44));
    if (element % 10 < 1 || element % 10 > 4)
      file.fail("expected a Mueller element, with digits from 1 to 4, found {}", element);
    parameters.elements.push_back(element);
  }
  file.end_item();
}

AngleSteps read_steps(FreeFormat& file, std::string_view name, Index most) {
  const double first = file.real(fmt::format("the first {}", name)), last = file.real(fmt::format("the last {}", name));
  const double step = std::abs(file.real(fmt::format("the step of {}", name)));
  if (first == last) return {first, last};
  if (!(std::abs(last - first) < step * double(most))) file.fail("expected a larger step of {} than {:g}", name, step);
  return {first, last, std::copysign(step, last - first), 1 + nearest(std::abs(last - first) / step)};
}

void read_directions(FreeFormat& file, Parameters& parameters) {
  Directions& directions = parameters.directions;
  const int periods = parameters.target.period_count();
  directions.periods = parameters.target.periods;
  file.pass_heading("the frame of the directions");
  directions.in_target_frame = keyword_item(file, "the frame of the directions", {"LFRAME", "TFRAME"}) == "TFRAME";
  if (periods > 0 && !directions.in_target_frame) file.fail("expected TFRAME, as the target is periodic");
  const auto order = [&] { return file.integer("an order of diffraction", -max_count, max_count); };
  Index room = max_directions;
  for (Index left = integer_item(file, "the number of rows of directions", 0, max_directions); left > 0; --left) {
    DirectionRow row;
    if (periods == 0) row.phi = file.real("the angle phi of a scattering plane");
    for (int i = 0; i < periods; ++i) row.orders.at(i) = order();
    if (periods < 2) row.angles = read_steps(file, periods == 0 ? "theta" : "zeta", room);
    room -= row.angles.count;
    row.place = file.place();
    directions.rows.push_back(std::move(row));
    file.end_item();
  }
}

void note_periodic_differences(Parameters& parameters) {
  const int periods = parameters.target.period_count();
  if (periods == 0) return;
  if (std::exchange(parameters.torque, false))
    parameters.notes.emplace_back("an endless array has no torque, so none is printed");
  const std::vector<DirectionRow>& rows = parameters.directions.rows;
  if (periods == 1 && std::ranges::any_of(rows, [](const DirectionRow& row) { return row.orders[0] != 0; }))
    parameters.notes.emplace_back(
        "a cone's order is a whole number here; DDSCAT 7.3.3 takes it for degrees, so that 1 means 0.017");
  if (!rows.empty() && parameters.polarizations == 2 && std::ranges::max(parameters.elements) > 30)
    parameters.notes.emplace_back(
        "rows 3 and 4 of the Mueller matrix have their usual signs here; DDSCAT 7.3.3 negates them for arrays");
}

}  // namespace

Parameters read_parameters(const std::string& path) {
  FreeFormat file(path);
  Parameters parameters{};
  parameters.text = file.contents();
  read_methods(file, parameters);
  file.pass_heading("the target's keyword");
  parameters.target = read_target(file);
  parameters.notes.append_range(parameters.target.notes);
  read_materials(file, parameters);
  file.pass_heading("NRFLD");
  read_near_field(file, parameters);
  read_accuracy(file, parameters);
  read_spectrum(file, parameters);
  read_polarization(file, parameters);
  read_orientations(file, parameters);
  read_elements(file, parameters);
  read_directions(file, parameters);
  note_periodic_differences(parameters);
  return parameters;
}

}  // namespace aureole::ddscat
