#pragma once

#include <memory>

#include "observables/lattice_sums.hpp"
#include "physics/interaction.hpp"
#include "physics/periodic_cell.hpp"

namespace aureole {

/// The fields that a particle's dipoles send to every cell of a region round it, in single precision. Nothing is
/// interpolated, and a cell's own dipole is left out. The tensors are built once, for any number of sets of dipoles.
class LatticeMap {
 public:
  /// Three components for each cell, by Region::number. It lasts until the next call.
  using Field = std::span<const std::complex<float>>;

  virtual ~LatticeMap() = default;
  /// The sources are in file order, and must outlive the calls that follow.
  virtual void set_dipoles(std::span<const VoxelDipole> sources) = 0;
  virtual Field electric() = 0;
  /// Of point dipoles, in Gaussian units.
  virtual Field magnetic() = 0;
};

/// The region must hold the particle's box.
std::unique_ptr<LatticeMap> make_lattice_map(const SourceLattice& from, const Region& region,
                                             const InteractionModel& model, Threads& threads);
/// For point dipoles with all their periodic images.
std::unique_ptr<LatticeMap> make_lattice_map(const SourceLattice& from, const Region& region, const PeriodicCell& cell,
                                             Threads& threads);

}  // namespace aureole
