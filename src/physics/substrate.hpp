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

/// Which root is taken for the wave that total internal reflection sends above a substrate that absorbs. The principal
/// root, which ADDA takes, grows with height however small the loss.
enum class EvanescentRoot { decaying, principal };

/// The plane waves above the surface when a wave of unit direction a and polarization e, with zero phase at `centre`,
/// arrives from above (a.z < 0) or from within the substrate.
std::vector<PlaneWave> waves_above(const Substrate& substrate, double k, const Vec3& a, const Vec3& e,
                                   const Vec3& centre, EvanescentRoot root = EvanescentRoot::decaying);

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

/// The normal part of a wavevector that leaves the surface, from its square: a wave that mostly travels goes outwards,
/// and one that is mostly evanescent decays. The cut lies on the negative imaginary axis, so a trace of loss or gain
/// changes nothing. Where the lateral part is real, in a passive medium, this is the root with Im >= 0.
inline Complex outgoing_root(Complex square) {
  const Complex root = std::sqrt(square);
  return root.real() + root.imag() < 0 ? -root : root;
}

}  // namespace aureole
