#include "physics/substrate.hpp"

#include "physics/frame.hpp"
#include "physics/green.hpp"

namespace aureole {

std::vector<PlaneWave> waves_above(const Substrate& substrate, double k, const Vec3& a, const Vec3& e,
                                   const Vec3& centre) {
  const Vec3 s = laboratory_frame(a, {}).e_y;
  const double e_s = dot(e, s), e_p = dot(e, cross(s, a)), lateral2 = square(a.x) + square(a.y);
  const double height = substrate.depth + centre.z;
  const auto wave = [&](Complex s_factor, Complex p_factor, const CVec3& b, Complex path) {
    const CVec3 amplitude = s_factor * e_s * s + p_factor * e_p * cross(s, b);
    return PlaneWave{cis(k * (path - dot(b, centre))) * amplitude, k * b};
  };
  const Complex m = substrate.index.value_or(1), eps = m * m;
  if (a.z > 0) {
    const Complex inside = m * a.z, above = std::sqrt(Complex{1, 0} - eps * lateral2 + Complex{0, 0});
    return {wave(2.0 * inside / (inside + above), 2.0 * m * inside / (inside + eps * above), {m * a.x, m * a.y, above},
                 (above - inside) * height)};
  }
  const double above = -a.z;
  const Complex inside = decaying_root(eps - lateral2);
  const Complex r_s = substrate.index ? (above - inside) / (above + inside) : -1;
  const Complex r_p = substrate.index ? (eps * above - inside) / (eps * above + inside) : 1;
  return {wave(1, 1, to_complex(a), 0), wave(r_s, r_p, {a.x, a.y, above}, 2 * above * height)};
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
