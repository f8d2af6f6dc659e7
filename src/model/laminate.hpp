// The permittivity of a voxel that a surface cuts.
//
// A laminate of metal and dielectric carries waves as short as the grid, which absorb and are slow to solve for. They
// are damped, by a profile of zero sum that spares smooth fields. Where they would still absorb a fair part of what the
// metal does, a field is solved for again with the damping reversed. They then emit as much, and a blend of the two
// solutions is free of them. doc/theory.md has the reasoning, and doc/accuracy.md the measurements.
#pragma once

#include "core/mat3.hpp"
#include "model/particle.hpp"

namespace aureole {

enum class Damping { forward, reversed };

bool has_metal_laminates(const Particle& particle);

/// Whether any are corrected for the lattice, so that their principal axes are complex.
bool has_plasmonic_laminates(const Particle& particle);

/// The weight of the reversed solution beside the forward one's, from 0 to 1. It is continuous in the permittivities.
double reversed_weight(const Particle& particle);

/// Whether the reversed solve is needed but cannot be had.
bool laminates_absorb(const Particle& particle);

/// One for each solve that a field needs.
std::vector<Damping> dampings_of(const Particle& particle);

/// A filter's negative shares take a mean permittivity, or the mean of its reciprocal, below that of the main domain,
/// and at a high contrast through zero. This factor on such an undershoot, given as a share of the main domain's value,
/// leaves a small one alone and keeps a large one short of zero.
double kept_of_undershoot(double undershoot);

class Laminates {
 public:
  Laminates(const Particle& particle, Damping damping);

  struct Susceptibility {
    Complex along, across;        ///< The layers.
    std::optional<Complex> host;  ///< That of the outermost domain, if the rest can be taken as one inclusion.

    /// Along an axis of the voxel's Facing that has this weight.
    Complex facing(double weight) const;
  };
  Susceptibility of(const CutVoxel& cut) const;
  /// The same with its principal axes, and corrected for the lattice where a plasmonic metal's surface is slanted.
  Eigensystem principal_susceptibility(const CutVoxel& cut) const;

  /// The damping that one share of a voxel brings: imaginary parts of the permittivity along the layers, and of its
  /// reciprocal across them.
  struct AddedLoss {
    double along = 0, across = 0;
  };
  AddedLoss added_loss(const CutVoxel& cut, const CutVoxel::Share& share) const;
  /// Of the materials' own.
  double added_share_of_loss() const { return paired_; }

 private:
  struct Excess {
    Complex permittivity, reciprocal;  // each less 1, which keeps the digits of a faint material
  };
  Excess mean_of(const CutVoxel& cut) const;
  struct Damped {
    Interface interface;
    double along, across;  // imaginary parts of the permittivity, and of its reciprocal, at a profile of 1
  };
  double paired_;  // 0 for a lone solve, up to 1 for the forward one of a pair, and -1 for the reversed one
  std::vector<Excess> excess_;  // by domain, from the outside on
  std::vector<Damped> damped_;
  const Particle& particle_;
};

}  // namespace aureole
