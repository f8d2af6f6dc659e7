// The interaction between two layers of voxels, transformed over x and y: the field, at the lateral wavevector Q, of a
// sheet of dipoles with a unit moment on each unit of area. doc/periodic.md has the formulas.
#pragma once

#include <span>

#include "physics/lateral_waves.hpp"
#include "physics/lattice.hpp"
#include "physics/stack.hpp"

namespace aureole {

/// The first Brillouin zone of the voxels ends at these components.
inline Vec3 zone_of(const Lattice& lattice) { return {pi / lattice.sides.x, pi / lattice.sides.y, 0}; }

/// Adds the lattice interaction for the offsets 0, 1, 2 and so on along z. Its static part is the projector of
/// LatticeGreen, and the rest is the continuum's at Q alone, which must lie in the zone. `depolarization` is what the
/// polarizability has taken as the voxel's effect on itself.
void add_lattice_symbol(const Lattice& lattice, Complex depolarization, const LateralWavevector& q,
                        std::span<Sym3> by_offset);

/// What a stack returns to a box of voxels that is centred on z = 0.
class StackSymbol {
 public:
  /// With `on_lattice` the static images interact as on the lattice, which keeps a contact with the surface regular.
  StackSymbol(Stack stack, const Lattice& lattice, Index layers, bool on_lattice);

  /// The tensors that add() gives. The first 2 layers - 1 go by the sum of two layers' numbers, as in Reflection.
  /// Between two faces more follow, by the offset, for light that both have reflected.
  Index size() const { return 2 * layers_ - 1 + (is_enclosed() ? layers_ : 0); }
  void add(const LateralWavevector& q, std::span<Sym3> values) const;
  /// For offsets up to these along x and y.
  WaveBounds bounds(const Vec3& extent) const;

 private:
  bool is_enclosed() const { return std::isfinite(stack_.ceiling() - stack_.floor()); }
  /// The least sum of two voxels' distances from the ceiling or the floor.
  double least_path(bool ceiling) const;
  void add_lattice_image(const LateralWavevector& q, bool ceiling, std::span<Sym3> values) const;

  Stack stack_;
  Lattice lattice_;
  Index layers_;
  bool on_lattice_;
};

/// No branch point or guided mode of the stack lies near the real axis beyond this lateral wavenumber.
double largest_mode(const Stack& stack, double k);

}  // namespace aureole
