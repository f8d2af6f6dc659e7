// DDSCAT's light travels along x, and its arrays repeat along y and z. Its axes x, y, z are the library's z, x, y.
#pragma once

#include "shapes/crystal_domains.hpp"

namespace aureole::ddscat {

template <class T>
constexpr Triple<T> to_library(const Triple<T>& v) {
  return {v.y, v.z, v.x};
}
template <class T>
constexpr Triple<T> from_library(const Triple<T>& v) {
  return {v.z, v.x, v.y};
}
/// Renames both the axes and their components.
constexpr Axes to_library(const Axes& axes) { return {to_library(axes[1]), to_library(axes[2]), to_library(axes[0])}; }

/// In radians. They turn a target in the laboratory, and a crystal in the target.
struct Angles {
  double theta = 0, phi = 0, beta = 0;
  friend auto operator<=>(const Angles&, const Angles&) = default;
};

/// The turned axes in the fixed ones.
inline Axes turned_axes(const Angles& angles) { return dielectric_frame(angles.theta, angles.phi, angles.beta); }

/// The whole number nearest to a length, with halves rounded up.
inline Index nearest(double length) { return Index(std::floor(length + 0.5)); }

}  // namespace aureole::ddscat
