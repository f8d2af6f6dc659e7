// Rotations, each given by the axes into which it turns x, y and z.
#pragma once

#include <algorithm>

#include "shapes/shape.hpp"

namespace aureole {

/// A vector of the body, as the particle's frame sees it.
constexpr Vec3 out_of(const Axes& axes, const Vec3& v) { return v.x * axes[0] + v.y * axes[1] + v.z * axes[2]; }
/// The reverse.
constexpr Vec3 into(const Axes& axes, const Vec3& v) { return {dot(axes[0], v), dot(axes[1], v), dot(axes[2], v)}; }
/// First `inner`, then `outer`.
constexpr Axes out_of(const Axes& outer, const Axes& inner) {
  return {out_of(outer, inner[0]), out_of(outer, inner[1]), out_of(outer, inner[2])};
}

/// Rz(alpha) Ry(beta) Rz(gamma), in degrees. Whole quarter turns give exact zeros.
inline Axes euler_axes(double alpha, double beta, double gamma) {
  const auto turn = [](double degrees) {
    const Complex z = cis(degrees * degree);
    return std::fmod(degrees, 90) == 0 ? Complex{std::round(z.real()), std::round(z.imag())} : z;
  };
  const auto about_z = [](Complex z) { return Axes{{{z.real(), z.imag(), 0}, {-z.imag(), z.real(), 0}, {0, 0, 1}}}; };
  const Complex b = turn(beta);
  const Axes about_y{{{b.real(), 0, -b.imag()}, {0, 1, 0}, {b.imag(), 0, b.real()}}};
  return out_of(about_z(turn(alpha)), out_of(about_y, about_z(turn(gamma))));
}

/// A rotation that takes z into this direction.
inline Axes axes_along(const Vec3& v) {
  return euler_axes(std::atan2(v.y, v.x) / degree, std::atan2(std::hypot(v.x, v.y), v.z) / degree, 0);
}

/// Whether it takes a cubic lattice into itself.
inline bool keeps_lattice(const Axes& axes) {
  constexpr double rounding = 1e-12;
  return std::ranges::all_of(
      axes, [](const Vec3& v) { return std::abs(v.x) + std::abs(v.y) + std::abs(v.z) < 1 + rounding; });
}

}  // namespace aureole
