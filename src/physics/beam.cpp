#include "physics/beam.hpp"

namespace aureole {
namespace {

constexpr Complex i = imaginary_unit;

std::optional<Vec3> optional_centre(Args& args) { return args.empty() ? std::nullopt : std::optional(args.vector()); }

/// To order 0, 3 or 5 in s = 1/(k w0): Davis, Phys. Rev. A 19, 1177 (1979); Barton & Alexander, J. Appl. Phys. 66, 2800
/// (1989); conjugated for exp(-i w t).
template <int order>
Beam make_gaussian(Args& args) {
  const double width = args.positive("width");
  const auto profile = [width](double k, const Vec3& r) {
    const double s = 1 / (k * width), xi = r.x / width, eta = r.y / width, q = xi * xi + eta * eta;
    const Complex big_q = 1.0 / Complex{2 * s * r.z / width, -1}, w = big_q * q, t = square(s * big_q);
    CVec3 e{1, 0, 0};
    if (order == 3) {
      e.x -= t * (4 * xi * xi + i * w * q);
      e.z = 2 * s * xi * big_q * (-1.0 + s * s * big_q * (4.0 * w + i * w * w - 2.0 * i));
    } else if (order == 5) {
      const Complex shared = 8.0 + 2.0 * i * w;
      e.x += t * (t * q * (q * (2.0 + 3.0 * i * w - w * w / 2.0) + xi * xi * shared) - (q + i * w * q + 2 * xi * xi));
      e.y = xi * eta * t * (t * q * shared - 2.0);
      e.z = s * xi * big_q * (-2.0 + t * q * (6.0 + 2.0 * i * w) + square(t * q) * (w * w - 10.0 * i * w - 20.0));
    }
    return -i * big_q * cis(w + k * r.z) * e;
  };
  return {.kind = BeamKind::gaussian, .profile = profile, .centre = optional_centre(args), .waist = width};
}

/// The electric and magnetic Hertz vectors: M_ex, M_ey, M_mx, M_my.
using Hertz = std::array<Complex, 4>;

/// Glukhova & Yurkin, Phys. Rev. A 106, 033508 (2022). `hertz` takes the sine and cosine of the half-cone angle.
Beam make_bessel(Args& args, auto hertz) {
  const int order = int(args.integer("order", -50, 50));
  const double angle = args.within("angle", 0, 90) * degree, s = std::sin(angle), c = std::cos(angle);
  const Hertz m = hertz(s, c);
  // f(j) stands for J_n exp(i n phi), with n = order + j.
  const auto field = [=](auto f) {
    const Complex e_plus = m[0] + i * m[1], e_minus = m[0] - i * m[1], m_plus = m[2] + i * m[3],
                  m_minus = m[2] - i * m[3];
    const Complex own = f(0), lower = s * s / 4 * e_plus * f(-2), upper = s * s / 4 * e_minus * f(2);
    return CVec3{((1 + c * c) / 2 * m[0] + c * m[3]) * own + lower + upper,
                 ((1 + c * c) / 2 * m[1] - c * m[2]) * own + i * (lower - upper),
                 s / 2 * ((i * c * e_plus + m_plus) * f(-1) - (i * c * e_minus - m_minus) * f(1))};
  };
  const auto profile = [=](double k, const Vec3& r) {
    const double argument = k * s * std::hypot(r.x, r.y), azimuth = std::atan2(r.y, r.x);
    return cis(k * c * r.z) * field([&](int j) { return jn(order + j, argument) * cis((order + j) * azimuth); });
  };
  const auto on_cone = [=](double azimuth) {
    return field([&](int j) { return cis((order + j) * (azimuth - pi / 2)); });
  };
  return {.kind = BeamKind::bessel, .profile = profile, .vorticity = order, .cone_angle = angle, .on_cone = on_cone};
}

Beam make_fixed_bessel(Args& args, Hertz m) {
  return make_bessel(args, [m](double, double) { return m; });
}

template <bool transverse_electric>
Beam make_transverse_bessel(Args& args) {
  return make_bessel(args, [&](double s, double c) {
    args.require(s > 1e-15 && c > 1e-15, "<angle> must lie strictly between 0 and 90");
    return transverse_electric ? Hertz{-1 / s, 0, 0, c / s} : Hertz{0, c / s, 1 / s, 0};
  });
}

Beam make_general_bessel(Args& args) {
  return make_bessel(args, [&](double, double) {
    Hertz m;
    for (Complex& element : m) element = args.real("real part of M");
    const bool is_complex = !args.empty();
    for (Complex& element : m) element.imag(is_complex ? args.real("imaginary part of M") : 0);
    return m;
  });
}

Beam make_focus(Args& args) {
  constexpr std::array<Choice<Pupil::Kind>, 4> kinds{{{"linear", Pupil::linear},
                                                      {"circular", Pupil::circular},
                                                      {"radial", Pupil::radial},
                                                      {"azimuthal", Pupil::azimuthal}}};
  Beam beam{.kind = BeamKind::focus, .aperture = {0, args.positive("NA")}};
  if (!args.empty() && !args.has_number()) beam.pupil.polarization = args.entry(kinds).value;
  if (!args.empty()) beam.pupil.filling = args.positive("filling");
  return beam;
}

Beam make_condenser(Args& args) {
  Beam beam{.kind = BeamKind::condenser, .aperture = {args.non_negative("NA_min"), args.positive("NA_max")}};
  if (!args.empty()) beam.rings = int(args.integer("rings", 1, 1000));
  return beam;
}

constexpr double electron_rest_energy = 510.99895;  // keV

Beam make_electron(Args& args) {
  Beam beam{.kind = BeamKind::electron, .electron = {args.within("keV", 1e-3, 1e6)}};
  if (!args.empty()) beam.centre = {args.real("x"), args.real("y"), 0};
  if (!args.empty()) beam.electron.aperture = 1e-3 * args.within("mrad", 1e-3, 1000);
  return beam;
}

Beam make_read(Args& args) {
  Beam beam{.kind = BeamKind::read, .files = {args.word("filenameY")}};
  if (!args.empty()) beam.files.push_back(args.word("filenameX"));
  return beam;
}

constexpr std::string_view bessel_usage = "<order> <angle>", gaussian_usage = "<width> [<x> <y> <z>]";

constexpr std::array<BeamEntry, 16> beams{{
    {"barton5", gaussian_usage, "Gaussian beam to fifth order, with this waist radius.", make_gaussian<5>},
    {"besselCS", bessel_usage, "Bessel beam with circularly symmetric energy density; half-cone angle in degrees.",
     [](Args& args) { return make_fixed_bessel(args, {0.5, 0, 0, 0.5}); }},
    {"besselCSp", bessel_usage, "The alternative circularly symmetric Bessel beam.",
     [](Args& args) { return make_fixed_bessel(args, {0.5, 0, 0, -0.5}); }},
    {"besselLE", bessel_usage, "Bessel beam with a linearly polarized electric field.",
     [](Args& args) { return make_fixed_bessel(args, {0, 0, 0, 1}); }},
    {"besselLM", bessel_usage, "Bessel beam with a linearly polarized magnetic field.",
     [](Args& args) { return make_fixed_bessel(args, {0, 1, 0, 0}); }},
    {"besselM", "<order> <angle> <ReMex> <ReMey> <ReMmx> <ReMmy> [<ImMex> <ImMey> <ImMmx> <ImMmy>]",
     "Bessel beam with any Hertz vectors.", make_general_bessel},
    {"besselTEL", bessel_usage, "Linear component of the TE Bessel beam.", make_transverse_bessel<true>},
    {"besselTML", bessel_usage, "Linear component of the TM Bessel beam.", make_transverse_bessel<false>},
    {"condenser", "<NA_min> <NA_max> [<rings>]",
     "Incoherent plane waves from a disc or a ring of directions about -prop. By default the program chooses how many.",
     make_condenser},
    {"davis3", gaussian_usage, "Gaussian beam to third order.", make_gaussian<3>},
    {"dipole", "[<x> <y> <z>]", "Field of a point dipole at the beam centre, pointing along -prop. Gives decay rates.",
     [](Args& args) { return Beam{.kind = BeamKind::dipole, .centre = optional_centre(args)}; }},
    {"electron", "<keV> [<x> <y> [<mrad>]]",
     "An electron that passes this point along -prop, for lengths in um. Gives EELS and CL. The spectrometer's "
     "half-angle, 10 mrad by default, matters only within the particle.",
     make_electron},
    {"focus", "<NA> [linear|circular|radial|azimuthal] [<filling>]",
     "The exact focus of an objective. Its pupil is lit evenly, or by a Gaussian beam with this waist over its radius.",
     make_focus},
    {"lminus", gaussian_usage, "Gaussian beam to lowest order.", make_gaussian<0>},
    {"plane", "", "Plane wave of unit amplitude (the default).", [](Args&) { return Beam{}; }},
    {"read", "<filenameY> [<filenameX>]", "Field at each voxel, from files laid out like IncBeam.", make_read},
}};

}  // namespace

double Electron::speed() const { return std::sqrt(1 - 1 / square(1 + energy / electron_rest_energy)); }

double Electron::widest_wavenumber() const {
  constexpr double hbar_c = 1.97326980e-4;  // keV um
  return aperture * speed() * (energy + electron_rest_energy) / hbar_c;
}

std::span<const BeamEntry> all_beams() { return beams; }

Beam make_beam(Args& args) {
  const BeamEntry& entry = args.entry(beams);
  Beam beam = entry.make(args);
  beam.name = entry.name;
  return beam;
}

CVec3 profile_field(const Beam& beam, double k, const Frame& frame, Polarization polarization, const Vec3& r) {
  const Vec3 &e = frame.polarization(polarization), &a = frame.direction;
  const Vec3 side = cross(a, e), offset = r - frame.centre;
  const CVec3 own = beam.profile(k, {dot(offset, e), dot(offset, side), dot(offset, a)});
  const CVec3 field = own.x * e + own.y * side + own.z * a;
  return polarization == Polarization::y && beam.vorticity != 0 ? cis(pi / 2 * beam.vorticity) * field : field;
}

}  // namespace aureole
