// A half-space below the particle, perhaps under films. physics/stack.hpp follows light through them.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/types.hpp"

namespace aureole {

enum class ReflectionKind { image, sommerfeld };

struct Film {
  double thickness;
  Complex index;
};

/// Indices are relative to the medium that holds the particle.
struct Substrate {
  double depth = 0;              ///< The top surface is at z = -depth. If that is negative, the particle lies under it.
  std::optional<Complex> index;  ///< None for a perfect mirror.
  ReflectionKind reflection = ReflectionKind::sommerfeld;
  std::vector<Film> films = {};  ///< From the top down.
  double top_index = 1;          ///< Of the medium over all. It is 1 unless the particle is buried.

  bool is_buried() const { return depth < 0; }
  /// One interface, with the particle over it.
  bool is_plain() const { return films.empty() && !is_buried(); }
};

/// Which root is taken for the wave that total internal reflection sends above a substrate that absorbs. The principal
/// root, which ADDA takes, grows with height however small the loss.
enum class EvanescentRoot { decaying, principal };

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
