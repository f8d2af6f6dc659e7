#pragma once

#include <optional>

#include "observables/fourier_sums.hpp"
#include "physics/substrate.hpp"

namespace aureole {

/// The scattering amplitude F, defined by E = F exp(ikr) / (-ikr), in lattice units.
struct FarField {
  Sampling sampling;
  double k;
  std::optional<Substrate> substrate;
  bool integrates_voxels;                                     ///< Averages the phase over each voxel, to second order.
  EvanescentRoot evanescent_root = EvanescentRoot::decaying;  ///< For directions in a substrate that absorbs.

  /// Of these dipole moments, in these unit directions.
  std::vector<CVec3> amplitudes(const Vector& dipoles, std::span<const Vec3> directions) const;

  /// That average for a wave with this wavevector.
  Complex voxel_factor(const CVec3& wavevector) const;

  /// Whether the direction points into a substrate that light can enter.
  bool is_in_substrate(const Vec3& direction) const { return substrate && substrate->index && direction.z < 0; }

  /// The degree of the field as a function of direction, to so many decimal digits. Not with a substrate. Collective.
  int degree(double digits) const;
};

}  // namespace aureole
