// Plane waves in plane layers: the one Fresnel recursion behind the tensor, the incident light, and the far and near
// fields. With s = z x Q / |Q|, an s wave of amplitude u has E = u s, and a p wave has H = u s.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "physics/substrate.hpp"

namespace aureole {

/// A number for each polarization.
struct SP {
  Complex s, p;
};
inline SP operator+(const SP& a, const SP& b) { return {a.s + b.s, a.p + b.p}; }
inline SP operator*(const SP& a, const SP& b) { return {a.s * b.s, a.p * b.p}; }
inline SP operator*(Complex factor, const SP& a) { return {factor * a.s, factor * a.p}; }

/// 1 + u + u^2 + ..., for a wave that gains u on each round trip.
inline SP repeated(const SP& u) { return {1.0 / (1.0 - u.s), 1.0 / (1.0 - u.p)}; }

/// For a wave of unit amplitude at the first interface that it meets.
struct Fresnel {
  SP r;        ///< At that interface.
  SP t;        ///< Just beyond the last interface.
  SP surface;  ///< 1 + r, without the cancellation at grazing incidence.
};

/// The media from the top down. Heights are from the particle's centre, and permittivities relative to its medium.
class Stack {
 public:
  static constexpr double unbounded = std::numeric_limits<double>::infinity();

  struct Medium {
    Complex index;
    double bottom, top;
    Complex eps() const { return index * index; }
    /// Where the amplitude of the rising or the falling wave is taken: at the face that it leaves, if there is one.
    double origin(bool rising) const {
      const double behind = rising ? bottom : top, ahead = rising ? top : bottom;
      return std::isfinite(behind) ? behind : std::isfinite(ahead) ? ahead : 0;
    }
  };
  /// The two waves in a medium, each at its origin.
  struct Waves {
    SP rising, falling;
  };

  /// Free space.
  Stack() : media_{{1, -unbounded, unbounded}} {}
  explicit Stack(const Substrate& substrate);

  std::span<const Medium> media() const { return media_; }
  /// The numbers of the particle's medium and of the lowest. A mirror is no medium, but lies under the lowest.
  int own() const { return own_; }
  int last() const { return int(media_.size()) - 1; }
  bool ends_in_mirror() const { return ends_in_mirror_; }
  /// last() + 1 within a mirror.
  int medium_at(double z) const;
  /// The faces of the particle's medium.
  double floor() const { return media_[own_].bottom; }
  double ceiling() const { return media_[own_].top; }
  bool has_floor() const { return std::isfinite(floor()); }
  bool has_ceiling() const { return std::isfinite(ceiling()); }
  bool is_uniform() const { return !has_floor() && !has_ceiling(); }
  bool has_films() const { return media_.size() > (ends_in_mirror_ ? 1 : 2); }
  bool has_metal() const;
  /// From the particle's centre to the further face of its medium; 0 in free space.
  double longest_way() const { return std::max(has_floor() ? -floor() : 0, has_ceiling() ? ceiling() : 0); }
  /// Far away in this direction; 1 towards a mirror.
  Complex index_towards(const Vec3& direction) const;

  /// No guided mode of the dielectrics, and no branch point near the real axis, lies beyond k times this.
  double densest_clear_index() const;
  /// Q / k of the surface plasmon of each interface, taken alone.
  std::vector<Complex> plasmon_indices() const;
  /// About the lateral wavenumber beyond which no wave travels far along the stack.
  double largest_free_wavenumber(double k) const;
  /// Whether all the power of a source reaches the far field: nothing absorbs, and nothing can guide.
  bool is_lossless() const;
  /// A lossless metal has poles on the real axis of Q, and so do clear films. A trace of loss moves those of the
  /// metals, or all, to the right side of it.
  Stack with_trace_of_loss(bool for_guided_modes) const;

  /// kappa = sqrt(eps k^2 - Q^2) in every medium, from its value in one. The lateral wavenumber Q may be complex.
  std::vector<Complex> normals(double k, int medium, Complex kappa) const;

  /// What the media beyond `from` do to a wave that rises or falls in it. If `inside` is given, with an entry for each
  /// medium, the waves in those beyond are written there.
  Fresnel fresnel(std::span<const Complex> normals, int from, bool rising, std::span<Waves> inside = {}) const;

 private:
  std::vector<Medium> media_;
  int own_ = 0;
  bool ends_in_mirror_ = false;
};

/// The electric field of amplitudes u in a medium, for the unit vector s, the wavevector over k, and 1 / eps.
inline CVec3 electric_field(const SP& u, const Vec3& s, const CVec3& direction, Complex per_eps) {
  return u.s * s + u.p * per_eps * cross(s, direction);
}

}  // namespace aureole
