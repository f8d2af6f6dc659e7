// The geometry of a periodic target: its images, and the lateral wavevectors that it couples.
#pragma once

#include <optional>
#include <vector>

#include "core/types.hpp"

namespace aureole {

/// The image at the translation R has the dipole moments of the central cell times exp(i bloch . R).
struct PeriodicCell {
  Vec3 first, second;  ///< In the xy plane. With one period the second is zero, and the first lies along x or y.
  Vec3 bloch = {};     ///< The incident wavevector's part along the periods.
  /// The voxels in a period along x and along y; zero where there is no period, or no whole number of them.
  Int3 voxels = {};
  Index shear = 0;  ///< The voxels by which the next cell along x is shifted along y.

  int periods() const { return second == Vec3{} ? 1 : 2; }
  /// Of a single period.
  int axis() const { return first.x != 0 ? 0 : 1; }
  /// The area of the cell, or the length of a single period.
  double measure() const { return periods() == 1 ? length(first) : std::abs(cross(first, second).z); }
  bool is_commensurate() const { return periods() == 1 ? voxels[axis()] > 0 : voxels.x > 0 && voxels.y > 0; }

  /// All translations that are no longer than this.
  std::vector<Vec3> translations(double reach) const;
  /// The one that is nearest to a point.
  Vec3 nearest_translation(const Vec3& point) const;
  /// The lateral wavevectors bloch + g, for the reciprocal vectors g, that are no longer than this.
  std::vector<Vec3> wavevectors(double reach) const;
  /// The one that g is but for rounding, if any.
  std::optional<Vec3> reciprocal_vector_at(const Vec3& g) const;
  /// Whether reversing x, and so also reversing y, maps the translations onto themselves.
  bool has_mirrors() const;
  bool has_quarter_turn() const;
};

/// A lattice with the vectors (0, y) and (x, y shear / parts).
struct Rectangle {
  double x, y;
  Index shear, parts;
};

/// None if the lattice has no short vector along y.
std::optional<Rectangle> rectangle_of(const PeriodicCell& cell);

/// The whole number that a count of voxels is but for rounding; else zero.
Index whole_count(double voxels);

/// kappa = sqrt(k^2 - Q^2), from Q^2. At a Rayleigh anomaly it vanishes and the interaction diverges, while every
/// result has a finite cusp. So kappa is kept from falling below 1e-6 k. That is on the open side, where no lattice
/// resonance lies.
Complex normal_wavenumber(double k, Complex lateral2);

}  // namespace aureole
