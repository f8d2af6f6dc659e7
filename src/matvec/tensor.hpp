#pragma once

#include <functional>
#include <span>
#include <vector>

#include "parallel/threads.hpp"
#include "physics/interaction.hpp"
#include "physics/lattice_green.hpp"

namespace aureole {

/// An interaction at whole-voxel offsets with no negative component; it is zero at the origin, unless it is on a
/// lattice that is not cubic. The other octants follow from parity: along each axis the two elements that couple it to
/// another are odd, and the rest even.
class Tensor {
 public:
  /// All parities along `odd_axis` are reversed, as for a derivative. `lattice_green` serves an interaction that is on
  /// the lattice, and must outlive this.
  Tensor(Interaction interaction, const Lattice& lattice, int odd_axis = -1, LatticeGreen* lattice_green = nullptr)
      : interaction_(std::move(interaction)),
        lattice_(lattice),
        odd_axis_(odd_axis),
        lattice_green_(interaction_.on_lattice ? lattice_green : nullptr) {
    if (lattice_green_ != nullptr && !lattice_green_->is_for(interaction_.on_lattice.value(), lattice.sides))
      *lattice_green_ = LatticeGreen(interaction_.on_lattice.value(), lattice.sides);
  }

  /// A further term with the same parities, by the offset in lattice units. It counts at the origin too.
  void add(std::function<Sym3(const Vec3&)> term) { added_ = std::move(term); }

  /// Stores what makes the offsets below `extent` cheap. A rough tensor may use point dipoles far from the origin.
  void prepare(const Int3& extent, bool rough, Threads& threads);

  /// The values at (0, y, z), (1, y, z) and so on.
  void row(Index y, Index z, std::span<Sym3> values, bool rough) const;
  /// At any offset, and never the lattice's: that is right only as a sum over a filled body.
  Sym3 at(const Int3& offset) const;
  /// The same at any separation but zero, in lattice units.
  Sym3 at_distance(const Vec3& r) const { return interaction_.at(r); }

  int odd_axis() const { return odd_axis_; }
  /// Null unless the interaction is on the lattice.
  LatticeGreen* lattice_green() const { return lattice_green_; }
  /// The continuum's part by squared offset, if that table covers the extent; else empty.
  std::span<const Radial> radial_table(const Int3& extent) const;

 private:
  bool is_tabulated(const Int3& extent) const;
  /// The interaction at the offsets below `extent`, with x fastest.
  std::vector<Sym3> tabulated(const Int3& extent, Threads& threads) const;
  void continuum_row(Index y, Index z, std::span<Sym3> values, bool rough) const;

  Interaction interaction_;
  std::function<Sym3(const Vec3&)> added_;
  Lattice lattice_;
  int odd_axis_;
  LatticeGreen* lattice_green_;
  std::vector<Radial> radial_;
  Int3 stored_extent_;
  std::vector<Sym3> stored_;
};

}  // namespace aureole
