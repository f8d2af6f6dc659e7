// A half-space below the particle.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/types.hpp"

namespace aureole {

enum class ReflectionKind { image, sommerfeld };

struct Substrate {
  double depth = 0;              ///< The surface is at z = -depth.
  std::optional<Complex> index;  ///< None for a perfect mirror.
  ReflectionKind reflection = ReflectionKind::sommerfeld;
};

/// The plane waves above the surface when a wave of unit direction a and polarization e, with zero phase at `centre`,
/// arrives from above (a.z < 0) or from within the substrate.
std::vector<PlaneWave> waves_above(const Substrate& substrate, double k, const Vec3& a, const Vec3& e,
                                   const Vec3& centre);

/// The same wave's field within the substrate; none in a mirror.
std::vector<PlaneWave> waves_below(const Substrate& substrate, double k, const Vec3& a, const Vec3& e,
                                   const Vec3& centre);

/// For a wave from above, by the normal parts of its wavevector above and below the surface. The p wave's amplitude is
/// that of its magnetic field.
struct Fresnel {
  Fresnel(const std::optional<Complex>& index, Complex above, Complex below)
      : s(index ? (above - below) / (above + below) : -1),
        p(index ? (square(*index) * above - below) / (square(*index) * above + below) : 1) {}
  Complex s, p;
};

/// The reflected field of a unit dipole at (x, y, Z): the lateral offset from source to observer, and the sum of their
/// heights. Its xz and yz elements are given; zx and zy are their negatives.
using Reflection = std::function<Sym3(const Vec3&)>;

/// That tensor applied to a dipole.
inline CVec3 reflect(const Sym3& t, const CVec3& p) {
  return {t[0] * p.x + t[5] * p.y + t[4] * p.z, t[5] * p.x + t[1] * p.y + t[3] * p.z,
          t[2] * p.z - t[4] * p.x - t[3] * p.y};
}

/// The image dipole: exact for a mirror, and the quasi-static limit otherwise.
Reflection image_reflection(const Substrate& substrate, double k);

/// The root with a non-negative imaginary part: that of a wave which decays as it travels.
inline Complex decaying_root(Complex z) {
  const Complex root = std::sqrt(z);
  return root.imag() < 0 ? -root : root;
}

}  // namespace aureole
