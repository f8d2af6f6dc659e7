#pragma once

#include "physics/spherical_waves.hpp"
#include "system/solution.hpp"

namespace aureole {

/// The spherical waves that matter for a particle, and how closely each must be solved for.
class WaveBasis {
 public:
  /// Takes the degree that the configuration names, or else the least at which plane waves are whole to `-eps`.
  explicit WaveBasis(Problem& problem);

  const SphericalWaves& waves() const { return waves_; }
  /// The particle in the mode's standing wave.
  std::unique_ptr<Solution> solution(Index number) const;
  /// The standing waves of some modes without their phases, in full precision. With a folding, they are of one class.
  Block real_fields(std::span<const Index> numbers, Folding* folding) const;
  /// The signs of the mode in the particle's mirror planes; zero where it has none. Unlike modes do not couple.
  Int3 symmetry(Index number) const;
  /// The relative residual that keeps that of any plane wave, on average, within `-eps`. Above 1 it needs no solve.
  double tolerance(Index number) const;
  /// The work of solving for all modes, in solves to `-eps`.
  double cost() const;

 private:
  Problem& problem_;
  int top_;
  std::vector<double> bessel_;  // by voxel, then degree up to top_ + 1
  std::vector<double> shares_;  // of a plane wave's squared norm in the particle: by degree, electric then magnetic
  SphericalWaves waves_;
};

}  // namespace aureole
