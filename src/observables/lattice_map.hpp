#pragma once

#include "matvec/backend.hpp"
#include "observables/lattice_sums.hpp"

namespace aureole {

/// The fields that dipoles on a lattice send to every cell of a box that holds them, in single precision. Nothing is
/// interpolated, and a cell's own dipole is left out. The tensors are built once, for any number of sets of dipoles.
class LatticeMap {
 public:
  /// Three components for each cell, with x fastest. It lasts until the next call.
  using Field = std::span<const std::complex<float>>;

  LatticeMap(const Int3& box, const Lattice& lattice, const InteractionModel& model, InstructionSet set,
             Threads& threads);

  void set_dipoles(std::span<const VoxelDipole> sources);
  Field electric();
  /// Of point dipoles, in Gaussian units.
  Field magnetic();

 private:
  std::span<std::complex<float>> values_of(const Vector& x) const;

  Lattice lattice_;
  Threads& threads_;
  Communicator alone_;
  PhaseTimer timer_;  // of its own, as the phases of one rank would not be collective
  Voxels cells_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Convolution> interaction_;
  std::array<std::unique_ptr<Convolution>, 3> slopes_;  // of exp(ikR)/R along each axis
  Vector dipoles_, field_, slope_;
};

}  // namespace aureole
