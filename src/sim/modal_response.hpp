#pragma once

#include "physics/spherical_waves.hpp"
#include "sim/journal.hpp"
#include "sim/observer.hpp"
#include "sim/problem.hpp"

namespace aureole {

/// The spherical waves that matter for a particle, and how closely each must be solved for.
class ModeSet {
 public:
  /// Takes the degree that the configuration names, or else the least at which plane waves are whole to `-eps`.
  explicit ModeSet(const Problem& problem);

  const SphericalWaves& waves() const { return waves_; }
  /// The mode's field at the voxels.
  Vector field(Index number) const;
  /// The relative residual that keeps that of any plane wave, on average, within `-eps`. Above 1 it needs no solve.
  double tolerance(Index number) const;
  /// The work of solving for all modes, in solves to `-eps`.
  double cost() const;

 private:
  const Problem& problem_;
  int top_;
  std::vector<double> bessel_;  // by voxel, then degree up to top_ + 1
  std::vector<double> shares_;  // of a plane wave's squared norm in the particle: by degree, electric then magnetic
  SphericalWaves waves_;
};

/// The answer to every plane wave at once, from one solve for each mode. It needs a polarizability that does not depend
/// on the direction.
class ModalResponse {
 public:
  /// Without `by_direction`, absorption is known only as the mean over all orientations.
  ModalResponse(Problem& problem, const ModeSet& modes, bool by_direction, Observer& observer, Journal& journal);

  static bool fits(const Problem& problem, const ModeSet& modes);
  /// Whether absorption by direction is within reach of this problem.
  static bool can_absorb_by_direction(const Problem& problem, const ModeSet& modes);

  /// Areas are in the user's units; far fields as in FarField.
  struct Scattered {
    double extinction, absorption, scattering;
    std::vector<Complex> coefficients;
  };
  Scattered scatter(const Vec3& direction, const Vec3& polarization) const;
  std::array<std::vector<CVec3>, 2> far_fields(const std::array<Scattered, 2>& waves,
                                               std::span<const Vec3> directions) const;

  int degree() const { return waves_.degree(); }
  Matrix t_matrix() const;
  const SolveReport& solves() const { return solves_; }

 private:
  const Problem& problem_;
  const SphericalWaves& waves_;
  Matrix far_;         // row j: the far field of mode j, in harmonics
  Matrix absorption_;  // Hermitian; empty if only the mean is known
  double mean_absorption_ = 0;
  SolveReport solves_;
};

}  // namespace aureole
