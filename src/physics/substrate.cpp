#include "physics/substrate.hpp"

#include "physics/frame.hpp"
#include "physics/green.hpp"

namespace aureole {

std::vector<PlaneWave> waves_above(const Substrate& substrate, double k, const Vec3& a, const Vec3& e,
                                   const Vec3& centre, EvanescentRoot root) {
  const Vec3 s = laboratory_frame(a, {}).e_y;
  const double e_s = dot(e, s), e_p = dot(e, cross(s, a));
  const double height = substrate.depth + centre.z;
  const auto wave = [&](Complex s_factor, Complex p_factor, const CVec3& b, Complex path) {
    const CVec3 amplitude = s_factor * e_s * s + p_factor * e_p * cross(s, b);
    return PlaneWave{cis(k * (path - dot(b, centre))) * amplitude, k * b};
  };
  const Complex m = substrate.index.value_or(1), eps = m * m;
  if (a.z > 0) {
    const Complex inside = m * a.z, above2 = 1.0 - eps + square(inside);
    const Complex above =
        root == EvanescentRoot::principal && eps.imag() > 0 ? std::sqrt(above2) : outgoing_root(above2);
    return {wave(2.0 * inside / (inside + above), 2.0 * m * inside / (inside + eps * above), {m * a.x, m * a.y, above},
                 (above - inside) * height)};
  }
  // The reflected wave is -1 + t times the incident one, and at grazing incidence the -1 cancels that to rounding. What
  // is left of the two is proportional to the slope, so it is scaled down from a slope at which half the digits remain.
  constexpr double least_slope = 1e-8;
  const double slope = -a.z, above = std::max(slope, least_slope), share = slope / above;
  const Complex below = outgoing_root(eps - 1.0 + square(slope));
  const Complex t_s = substrate.index ? 2 * slope / (slope + below) : 0,
                t_p = substrate.index ? 2 * slope * eps / (slope * eps + below) : 2;
  return {wave(share, share, {a.x, a.y, -above}, 0),
          wave(t_s - share, t_p - share, {a.x, a.y, above}, 2 * above * height)};
}

std::vector<PlaneWave> waves_below(const Substrate& substrate, double k, const Vec3& a, const Vec3& e,
                                   const Vec3& centre) {
  if (!substrate.index) return {};
  const Complex m = *substrate.index;
  const auto on_surface = [&](const PlaneWave& wave) {
    return cis(-substrate.depth * wave.wavevector.z) * wave.amplitude;
  };
  // The wave that goes down makes the tangential E and the normal D continuous.
  CVec3 field;
  for (const PlaneWave& wave : waves_above(substrate, k, a, e, centre)) field = field + on_surface(wave);
  field.z /= m * m;
  std::vector<PlaneWave> waves;
  CVec3 down = k * CVec3{a.x, a.y, -outgoing_root(m * m - 1.0 + square(a.z))};
  if (a.z > 0) {
    waves.push_back({cis(-k * m * dot(a, centre)) * e, k * m * a});
    field = field - on_surface(waves.back());
    down = k * m * Vec3{a.x, a.y, -a.z};
  }
  waves.push_back({cis(substrate.depth * down.z) * field, down});
  return waves;
}

Reflection image_reflection(const Substrate& substrate, double k) {
  const Complex strength = substrate.index ? (1.0 - square(*substrate.index)) / (1.0 + square(*substrate.index)) : -1;
  return [k, strength](const Vec3& r) {
    Sym3 t = scaled(point_tensor(k, length(r)).at(r), strength);
    for (const int z_column : {2, 3, 4}) t[z_column] = -t[z_column];
    return t;
  };
}

}  // namespace aureole
