// The permittivity of a voxel that a surface cuts.
//
// A laminate of metal and dielectric carries waves as short as the grid, which absorb and are slow to solve for. They
// are damped, by a profile of zero sum that spares smooth fields. Where they would still absorb a fair part of what the
// metal does, a field is solved for again with the damping reversed. They then emit as much, and a blend of the two
// solutions is free of them. doc/accuracy.md has the measurements.
#pragma once

#include "model/particle.hpp"

namespace aureole {

enum class Damping { forward, reversed };

bool has_metal_laminates(const Particle& particle);

/// The weight of the reversed solution beside the forward one's, from 0 to 1. It is continuous in the permittivities.
double reversed_weight(const Particle& particle);

/// Whether the reversed solve is needed but cannot be had.
bool laminates_absorb(const Particle& particle);

/// One for each solve that a field needs.
std::vector<Damping> dampings_of(const Particle& particle);

class Laminates {
 public:
  Laminates(const Particle& particle, Damping damping);

  struct Permittivity {
    Complex along, across;  ///< The layers.
  };
  Permittivity of(const CutVoxel& cut) const;

 private:
  struct Damped {
    Interface interface;
    double along, across;  // imaginary parts of the permittivity, and of its reciprocal, at a profile of 1
  };
  const Particle& particle_;
  double strong_;  // the signed share of the strong damping; the rest is a weak one, which biases a lone solve least
  std::vector<Damped> damped_;
};

}  // namespace aureole
