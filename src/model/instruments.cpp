#include "model/instruments.hpp"

#include <algorithm>

namespace aureole {
namespace {

Vec3 light_direction(const LightConfig& light) { return normalized(light.direction.value_or(Vec3{0, 0, 1})); }

/// On the scale of the user's indices, and so of numerical apertures.
Complex outer_index(const LightConfig& light, const Vec3& towards) {
  return light.host_index * (light.substrate ? Stack(*light.substrate).index_towards(towards) : 1);
}

void check_clear_way(const LightConfig& light, std::string_view option, const Vec3& towards) {
  if (light.substrate && !light.substrate->index && towards.z < 0) throw Error("{}: no light crosses a mirror", option);
  if (!is_clear(outer_index(light, towards))) {
    throw Error("{}: no light crosses a substrate that absorbs; give a thin metal or absorber as one of -layers",
                option);
  }
}

void check_aperture(const LightConfig& light, std::string_view option, const Vec3& axis, const Aperture& aperture) {
  if (!(aperture.least >= 0 && aperture.greatest >= aperture.least && aperture.greatest > 0))
    throw Error("{}: the numerical apertures must ascend, from zero or more", option);
  check_clear_way(light, option, axis);
  constexpr double rounding = 1e-12;
  if (const double n = outer_index(light, axis).real(); aperture.greatest > n * (1 + rounding)) {
    throw Error("{}: the numerical aperture {:g} exceeds the index {:g} of the medium on that side", option,
                aperture.greatest, n);
  }
}

void check_beam(const Config& config) {
  const LightConfig& light = config.light;
  const Beam& beam = light.beam;
  const Vec3 back = -light_direction(light);
  if (beam.kind == BeamKind::focus || beam.kind == BeamKind::condenser)
    check_aperture(light, "-beam " + beam.name, back, beam.aperture);
  if (beam.kind == BeamKind::focus && beam.pupil.polarization != Pupil::linear && light.jones)
    throw Error("-polarization mixes the linear polarizations of a focus; it cannot be used with another kind");
  if (light.substrate && (beam.kind == BeamKind::gaussian || beam.kind == BeamKind::bessel)) {
    check_clear_way(light, "-beam " + beam.name, back);
    if (beam.kind == BeamKind::gaussian ? beam.waist <= 0 : !beam.on_cone)
      throw Error("-beam: over a substrate a beam needs its waist or its plane waves");
  }
  if (beam.kind != BeamKind::condenser) return;
  if (!config.solver.initial_files.empty())
    throw Error("-beam condenser cannot be used with -init_field read, whose field belongs to one direction");
  const WantedResults& wanted = config.wanted;
  if ((wanted.names_matrices() && wanted.any_matrix()) || wanted.scattering_vector || wanted.asymmetry || wanted.sphere)
    throw Error("-beam condenser has no one direction, and so no scattering matrix, g or -alldir_inp; use -collect");
  if (light.substrate && std::acos(std::abs(back.z)) + cone_of(light, back, beam.aperture).outer > pi / 2 + 1e-12)
    throw Error("-beam condenser: its cone crosses the surface; tilt it less, or narrow it");
}

void check_electron(const Config& config) {
  const LightConfig& light = config.light;
  const WantedResults& wanted = config.wanted;
  if (!(light.beam.electron.energy > 0 && light.beam.electron.aperture > 0))
    throw Error("-beam electron: the energy and the aperture must be positive");
  const std::initializer_list<std::pair<bool, std::string_view>> conflicts{
      {light.substrate.has_value(), "a substrate, where it would give transition radiation of its own"},
      {light.host_index * light.beam.electron.speed() >= 1, "a host in which it outruns light, and so radiates"},
      {light.jones || (wanted.names_matrices() && wanted.any_matrix()),
       "-polarization or a scattering matrix, as it has no polarization; -collect gives its light by direction"},
      {light.power || wanted.needs_forces(), "-power, -Cpr, -store_force or -torque, which are those of steady light"},
      {wanted.image.kind && wanted.image.kind != ImageKind::dark && wanted.image.kind != ImageKind::pupil,
       "an -image other than dark or pupil, as its own field does not reach a lens"}};
  for (const auto& [present, other] : conflicts) {
    if (present) throw Error("-beam electron cannot be used with {}", other);
  }
}

void check_scan_and_power(const Config& config) {
  const LightConfig& light = config.light;
  const BeamKind kind = light.beam.kind;
  if (!light.scan.points.empty() && (kind == BeamKind::plane || kind == BeamKind::condenser || kind == BeamKind::read))
    throw Error("-scan needs a -beam that has a place: a focus, a Gaussian or Bessel beam, an electron or a dipole");
  if (!std::ranges::all_of(light.scan.points, [](const Vec3& r) { return std::isfinite(length(r)); }))
    throw Error("-scan: a point is not finite");
  if (!light.scan.points.empty() && light.scan.counts != Int3{} &&
      cell_count(light.scan.counts) != double(light.scan.points.size()))
    throw Error("-scan: the counts along the axes do not fit the number of points");
  if (!light.scan.points.empty() && !config.solver.initial_files.empty())
    throw Error("-scan cannot be used with -init_field read, whose field belongs to one place");
  if (!light.power) return;
  if (!(*light.power > 0 && std::isfinite(*light.power))) throw Error("-power: the power must be positive");
  if (kind == BeamKind::dipole || kind == BeamKind::read)
    throw Error("-power cannot be used with -beam dipole or read");
  if (!config.wanted.needs_forces()) throw Error("-power needs -Cpr");
}

/// Whether some of a plane wave's or a condenser's own light gets into the objective.
bool direct_light_enters(const Config& config) {
  const LightConfig& light = config.light;
  const Vec3 a = light_direction(light);
  if (!light.substrate && (images_from_above(config) ? a.z <= 0 : a.z >= 0)) return false;
  const double tilt = std::acos(std::abs(a.z));
  const Cone cone = light.beam.kind == BeamKind::condenser ? cone_of(light, -a, light.beam.aperture) : Cone{a, 0, 0};
  const double least_angle = std::max({0.0, tilt - cone.outer, cone.inner - tilt});
  return outer_index(light, -a).real() * std::sin(least_angle) <= config.wanted.image.aperture;
}

void check_image(const Config& config) {
  const ImageRequest& image = config.wanted.image;
  if (!image.kind) {
    if (image.defocus.empty()) return;
    throw Error("-defocus needs -image");
  }
  const LightConfig& light = config.light;
  check_aperture(light, "-image", {0, 0, images_from_above(config) ? 1.0 : -1.0}, {0, image.aperture});
  constexpr double least_aperture = 1e-6;
  if (image.aperture < least_aperture) throw Error("-image: the numerical aperture must be at least 1e-6");
  constexpr double most_pixels = 1e8, most_radians = 3000;
  const auto side = double(image.pixels.value_or(0));
  if (side < 1 || square(side) * std::max(1.0, double(image.defocus.size())) > most_pixels)
    throw Error("-image: there must be a pixel, and at most 100 million in all focal planes");
  if (image.kind == ImageKind::pupil) {
    if (image.defocus.empty()) return;
    throw Error("-defocus does not change the back focal plane");
  }
  if (!(image.pixel.value_or(0) > 0)) throw Error("-image: the pixel's size must be positive");
  double reach = image.aperture * side * *image.pixel * std::sqrt(0.5);
  for (const double z : image.defocus) reach = std::max(reach, image.aperture * std::abs(z));
  if (!(2 * pi * reach / (light.wavelength * light.host_index) <= most_radians)) {
    throw Error("-image: the field of view or the defocus exceeds {:.0f} times the wavelength over the aperture",
                most_radians / (2 * pi) * std::sqrt(2.0));
  }
  if (image.kind == ImageKind::dark) return;
  const BeamKind beam = light.beam.kind;
  if (beam == BeamKind::read) throw Error("-image: -beam read is known only at the voxels; it gives dark or pupil");
  if (image.kind == ImageKind::iscat && !light.substrate)
    throw Error("-image iscat needs -surf or -substrate to reflect the reference wave");
  if (image.kind == ImageKind::phase && beam != BeamKind::plane && beam != BeamKind::condenser)
    throw Error("-image phase needs an even reference: a plane wave or -beam condenser");
  if ((beam == BeamKind::plane || beam == BeamKind::condenser) && !direct_light_enters(config))
    throw Error("-image: no direct light enters the objective to interfere with; that is -image dark");
}

}  // namespace

void check_instruments(const Config& config) {
  check_beam(config);
  if (config.light.beam.kind == BeamKind::electron) check_electron(config);
  check_scan_and_power(config);
  if (const auto& lens = config.wanted.lens) {
    if (!(std::abs(length(lens->axis) - 1) < 1e-9)) throw Error("-collect: the axis must be a unit vector");
    if (lens->aperture.least >= lens->aperture.greatest) throw Error("-collect: <NA_max> must exceed <NA_min>");
    check_aperture(config.light, "-collect", lens->axis, lens->aperture);
  }
  check_image(config);
}

Vec3 beam_centre(const LightConfig& light) {
  if (const auto given = light.centre.or_else([&] { return light.beam.centre; })) return *given;
  if (light.beam.kind != BeamKind::dipole || light.scan.points.empty()) return {};
  return std::ranges::max(light.scan.points, {}, length);
}

bool images_from_above(const Config& config) {
  const ImageRequest& image = config.wanted.image;
  const bool light_rises = config.light.beam.kind == BeamKind::dipole || light_direction(config.light).z >= 0;
  return image.from_above.value_or(light_rises != (image.kind == ImageKind::iscat));
}

std::string image_units(const Config& config) {
  const bool is_emitted = config.light.beam.kind == BeamKind::dipole;
  switch (config.wanted.image.kind.value()) {
    case ImageKind::phase: return "rad";
    case ImageKind::pupil: return is_emitted ? "1" : "um^2";
    case ImageKind::dark: return "1";
    default: return is_emitted ? "um^-2" : "1";
  }
}

Cone cone_of(const LightConfig& light, const Vec3& axis, const Aperture& aperture) {
  const double n = outer_index(light, axis).real();
  return {axis, std::asin(std::min(1.0, aperture.least / n)), std::asin(std::min(1.0, aperture.greatest / n))};
}

bool has_one_polarization(const Beam& beam) {
  return beam.kind == BeamKind::dipole || beam.kind == BeamKind::electron ||
         (beam.kind == BeamKind::focus && beam.pupil.polarization != Pupil::linear);
}

}  // namespace aureole
