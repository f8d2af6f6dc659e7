// Rules for lenses, images, condensers, scans and powers.
#pragma once

#include "model/config.hpp"
#include "physics/direction_rule.hpp"

namespace aureole {

inline constexpr std::array<Choice<ImageKind>, 6> image_kinds{{
    {"hologram", ImageKind::hologram, "The scattered and the direct light together."},
    {"bright", ImageKind::bright, "The same; with -beam condenser it is partly coherent."},
    {"dark", ImageKind::dark, "The scattered light alone."},
    {"iscat", ImageKind::iscat, "The scattered light and the substrate's reflection, seen from the side of the light."},
    {"phase", ImageKind::phase, "The phase of the field over the direct light's, unwrapped, in radians."},
    {"pupil", ImageKind::pupil, "The scattered light in the back focal plane. It takes no <pixel>."},
}};

/// Refuses what no instrument could do. The configuration must have its dispersion resolved.
void check_instruments(const Config& config);

/// Where the beam or the dipole is, in the laboratory. A scanned dipole with no place of its own takes the scan's
/// furthest point.
Vec3 beam_centre(const LightConfig& light);

/// Whether the objective of an image is over the particle.
bool images_from_above(const Config& config);

/// Those of the array `image`.
std::string image_units(const Config& config);

/// The directions of an aperture about this axis, in the medium to which that points.
Cone cone_of(const LightConfig& light, const Vec3& axis, const Aperture& aperture);

/// Whether light crosses a medium of this index, however thick, as far as an instrument is concerned.
inline bool is_clear(Complex index) { return index.imag() <= 1e-3 * index.real(); }

/// Whether Y and X are the same light.
bool has_one_polarization(const Beam& beam);

}  // namespace aureole
