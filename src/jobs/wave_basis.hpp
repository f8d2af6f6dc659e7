#pragma once

#include "physics/spherical_waves.hpp"
#include "system/solution.hpp"

namespace aureole {

/// The voxels by their circles about z. Those numbered 2 c and 2 c + 1 are mirror images, of which the first is above.
struct WaveSites : RevolvedSites {
  WaveSites(const Problem& problem, int top);

  std::vector<Complex> polar;  ///< exp(i theta), by c.
  std::vector<double> bessel;  ///< By c, then degree up to top + 1.
};

/// The spherical waves that matter for a particle, and how closely each must be solved for.
class WaveBasis {
 public:
  /// Takes the degree that the configuration names, or else the least at which plane waves are whole to `-eps`.
  explicit WaveBasis(Problem& problem);

  const SphericalWaves& waves() const { return waves_; }
  /// The particle in the mode's standing wave.
  std::unique_ptr<Solution> solution(Index number) const;
  /// The standing waves of some modes without their phases, in full precision. With a folding, their part in this
  /// class.
  Block real_fields(std::span<const Index> numbers, Folding* folding, int class_number) const;
  /// The signs of the mode in the particle's mirror planes; zero where it has none. Unlike modes do not couple.
  Int3 symmetry(Index number) const;
  /// How many symmetries the modes have between them.
  Index classes() const;
  /// The relative residual that keeps that of any plane wave, on average, within `-eps`. Above 1 it needs no solve.
  double tolerance(Index number) const;
  /// The work of solving for all modes, in solves to `-eps`.
  double cost() const;

 private:
  Vector real_field(Index number, const Revolver& revolver) const;

  Problem& problem_;
  int top_;
  WaveSites sites_;
  std::vector<double> shares_;  // of a plane wave's squared norm in the particle: by degree, electric then magnetic
  SphericalWaves waves_;
};

}  // namespace aureole
