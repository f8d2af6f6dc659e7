#include "cli/instrument_options.hpp"
#include "cli/option.hpp"
#include "core/text.hpp"
#include "io/list_files.hpp"
#include "io/material_file.hpp"
#include "io/parameter_files.hpp"
#include "model/alignment.hpp"

namespace aureole {
namespace {

constexpr std::array<Choice<ReflectionKind>, 2> reflection_kinds{{
    {"img", ReflectionKind::image, "One image dipole: exact for a mirror."},
    {"som", ReflectionKind::sommerfeld, "Sommerfeld integrals: exact (default)."},
}};

template <bool range>
void parse_wavelengths(Args& args, Invocation& invocation) {
  const std::vector<double> values = parse_values(args, "wavelength", range);
  invocation.config.light.wavelength = values.front();
  if (range || values.size() > 1) invocation.config.optics.wavelengths = values;
}

void parse_direction(Args& args, Invocation& invocation) {
  invocation.config.light.direction = args.vector();
  args.require(invocation.config.light.direction != Vec3{}, "the direction must not be zero");
}

void parse_incidence(Args& args, Invocation& invocation) {
  // Whole quarter turns give exact zeros, which keep the problem's symmetries.
  const auto turn = [](double degrees) {
    const Complex z = cis(degrees * degree);
    return std::fmod(degrees, 90) == 0 ? Complex{std::round(z.real()), std::round(z.imag())} : z;
  };
  const Complex polar = turn(args.real("theta")), azimuth = turn(args.empty() ? 0 : args.real("phi"));
  invocation.config.light.direction = {polar.imag() * azimuth.real(), polar.imag() * azimuth.imag(), polar.real()};
}

void parse_jones(Args& args, Invocation& invocation) {
  const Complex x{args.real("ReX"), args.real("ImX")}, y{args.real("ReY"), args.real("ImY")};
  const double norm = std::hypot(std::abs(x), std::abs(y));
  args.require(std::isnormal(norm), "the polarization must not be zero");
  invocation.config.light.jones = {x / norm, y / norm};
}

void parse_orientation(Args& args, Invocation& invocation) {
  LightConfig& light = invocation.config.light;
  if (args.take("list")) {
    light.average = parse_orientation_list(args);
  } else if (args.take("avg")) {
    light.average = read_orientation_rule(args.empty() ? std::nullopt : std::optional(args.word("filename")));
    if (invocation.config.follows_adda) light.average->automatic = false;
  } else if (const bool spins = args.take("spin"); spins || args.take("horizontal")) {
    Alignment alignment{args.empty() ? 0 : args.non_negative("spread")};
    if (spins) alignment.tilt = args.empty() ? 0 : args.within("tilt", 0, 180);
    light.average = partial_orientation(alignment);
  } else {
    light.orientation = {args.real("alpha"), args.real("beta"), args.real("gamma")};
  }
}

void parse_substrate(Args& args, Invocation& invocation) {
  Substrate& substrate = invocation.config.light.substrate.emplace();
  substrate.depth = invocation.config.follows_adda ? args.positive("h") : args.real("h");
  if (args.take("inf")) return;
  if (!args.empty() && !args.has_number()) {
    invocation.config.optics.substrate = parse_material(args);
    return;
  }
  const double real = args.non_negative("re");
  substrate.index = {real, args.non_negative("im")};
  args.require(substrate.index != 0.0, "the refractive index must not be zero");
}

/// Two numbers are a real index and the gap, so a complex index needs the gap after it.
void parse_support(Args& args, Invocation& invocation) {
  Config& config = invocation.config;
  if (!config.light.substrate) config.light.substrate.emplace();
  if (args.has_number() && args.remaining() == 3) {
    const double real = args.non_negative("re");
    config.optics.substrate = Material::constant({real, args.non_negative("im")});
  } else if (!args.take("inf")) {
    // A metal, written as -surf takes it.
    args.require(
        args.remaining() != 2 || parse_real(args.words()[0]).value_or(1) >= 1 || parse_real(args.words()[1]) == 0.0,
        "two numbers are a real index and the gap; for a complex index, or one below 1, give <re> <im> <gap>");
    config.optics.substrate = parse_material(args);
  }
  config.light.gap = args.empty() ? 0 : args.non_negative("gap");
}

void parse_layers(Args& args, Invocation& invocation) {
  auto& layers = invocation.config.optics.layers;
  layers.clear();
  do {
    const double thickness = args.non_negative("thickness");
    const bool is_constant = args.has_number();
    const double real = is_constant ? args.non_negative("re") : 0;
    layers.push_back(
        {thickness, is_constant ? Material::constant({real, args.non_negative("im")}) : parse_material(args)});
  } while (!args.empty());
}

constexpr Option light_rows[] = {
    {"lambda", "<wavelength>...",
     "Wavelength in the medium, or in vacuum with -mhost. Its unit, usually um, is that of all lengths. Several make a "
     "sweep. Default: 2 pi.",
     parse_wavelengths<false>},
    {"lambda_range", "<min> <max> <count> [log]",
     "A sweep over wavelengths in equal steps, or in equal ratios with log.", parse_wavelengths<true>},
    {"mhost", "{<index>|<material>}",
     "The transparent medium around the particle. Wavelengths are then in vacuum, and all refractive indices absolute.",
     [](Args& a, Invocation& i) { i.config.optics.host = parse_material(a); }},
    {"prop", "<x> <y> <z>", "Direction of propagation, of any length. Default: 0 0 1.", parse_direction},
    {"incidence", "<theta> [<phi>]",
     "In place of -prop: the direction of propagation by its polar angle and azimuth, in degrees. Light from above a "
     "substrate has theta over 90.",
     parse_incidence},
    {"beam", "<type> [<args>]", "The incident field.",
     [](Args& a, Invocation& i) { i.config.light.beam = make_beam(a); }, [] { return describe(all_beams()); }},
    {"polarization", "<ReX> <ImX> <ReY> <ImY>",
     "Also solve for this mixture of the X and Y polarizations, whose files end in -P. Circular light of positive "
     "helicity is 1 0 0 1.",
     parse_jones},
    {"beam_center", "<x> <y> <z>",
     "Centre of the beam, or position of the dipole, in the laboratory. Default: the particle's centre.",
     [](Args& a, Invocation& i) { i.config.light.centre = a.vector(); }},
    {"scan", "<where> <args>",
     "Also move the beam or the dipole through these places in the laboratory, given as for -near_field, and write "
     "scan.csv. With -power a plane or a box also gives the trap's centre and stiffness.",
     parse_scan},
    {"power", "<mW>",
     "Give the force in pN, and with -torque the torque in pN um, for this power. For a plane wave, a Bessel beam or a "
     "condenser it is the power through each um^2.",
     [](Args& a, Invocation& i) {
       i.config.light.power = a.positive("mW");
       i.config.wanted.pressure = true;
     }},
    {"orient",
     "{<alpha> <beta> <gamma>|avg [<filename>]|list <filename>|horizontal [<spread>]|spin [<spread> [<tilt>]]}",
     "Euler angles of the particle in degrees (z-y-z), or an average over them by the rule in the file. Default file: "
     "avg_params.dat; without one the program chooses the orientations, or under ADDA's names takes ADDA's stock rule. "
     "A list has rows of alpha, beta, gamma and perhaps a weight; it gives their mean, and orientations.csv. With "
     "horizontal the body lies flat, and with spin it turns about its z axis, which is at this tilt from the vertical; "
     "the spread is that of Gaussian tilts. Both give radar quantities and polarized extinction at each -elevation.",
     parse_orientation},
    {"surf", "<h> {<re> <im>|<material>|inf}",
     "A substrate with this refractive index, or a mirror, at depth h below the particle's centre. A negative h buries "
     "the particle, in the substrate or in one of its layers.",
     parse_substrate},
    {"substrate", "{<material> [<gap>]|<re> <im> <gap>|inf [<gap>]}",
     "In place of -surf: a substrate, or a mirror, this far under the particle's lowest point. Default gap: 0.",
     parse_support},
    {"layers", "{<thickness> {<re> <im>|<material>}}...",
     "Films on the substrate, from the top down. The particle's height is from the top one.", parse_layers},
    {"int_surf", "<type>", "How the substrate reflects the voxels' fields.",
     [](Args& a, Invocation& i) { i.config.light.reflection = a.entry(reflection_kinds).value; },
     choices_of<reflection_kinds>},
};

}  // namespace

const OptionGroup light_options{"Light and surroundings", light_rows};

}  // namespace aureole
