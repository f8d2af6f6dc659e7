#pragma once

#include <functional>

#include "observables/fourier_sums.hpp"
#include "physics/stack_waves.hpp"

namespace aureole {

/// The scattering amplitude F, defined by E = F exp(ikr) / (-ikr), in lattice units.
struct FarField {
  /// By reciprocity, e . F(n) = -i k^3 m sum of W . P, where W is the field of a wave with polarization e that arrives
  /// from n, out of a medium of index m. This is one plane wave of W, for two polarizations.
  struct Received {
    CVec3 wavevector;
    std::array<CVec3, 2> fields, polarizations;  ///< W at the origin, and m e.
  };
  /// Those waves, by direction. Empty in free space.
  using Reception = std::function<std::vector<Received>(Vec3)>;

  Sampling sampling;
  double k;
  Reception reception;
  bool integrates_voxels;  ///< Averages the phase over each voxel, to second order.

  /// Of these dipole moments, in these unit directions.
  std::vector<CVec3> amplitudes(const Vector& dipoles, std::span<const Vec3> directions) const;
  /// Of one point dipole.
  std::vector<CVec3> amplitudes(const Vec3& position, const CVec3& moment, std::span<const Vec3> directions) const;

  /// The waves whose sum h at the voxels makes the sum of h . P equal to that of factor . amplitude.
  std::vector<PlaneWave> transposed(std::span<const Vec3> directions, std::span<const CVec3> factors) const;

  /// That average for a wave with this wavevector.
  Complex voxel_factor(const CVec3& wavevector) const;

  /// The degree of the field as a function of direction, to so many decimal digits. Not with a substrate. Collective.
  int degree(double digits) const;
};

}  // namespace aureole
