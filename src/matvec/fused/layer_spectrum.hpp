#pragma once

#include "matvec/fused/line.hpp"
#include "matvec/octant.hpp"
#include "parallel/context.hpp"

namespace aureole::AUREOLE_ISA {

/// The signs that the elements of a table take when an axis is reversed.
template <class T>
struct Oddness {
  Oddness(const auto& source, int table) {
    for (int i = 0; i < 18; ++i) all[i] = source.is_odd(table, i % 6, i / 6) ? -1 : 1;
  }
  std::array<T, 18> all;  // by axis and element

  T of(Index element, int axis) const { return all[6 * axis + element % 6]; }
  /// For a pack whose lanes run along a row of tensors.
  auto in_row(Index pack, int axis) const {
    return [signs = by_lane<T>([&](int lane) { return of(pack * lanes<T> + lane, axis); })](Index) { return signs; };
  }
  /// For a line along x whose packs are the elements.
  auto along_x() const {
    return [this](Index element) { return Simd<T>{} + of(element, 0); };
  }
};

/// One layer of a table, transformed along y. The lanes run along its rows of `length_x` tensors, and each pack of a
/// row heads a column of ky, `pitch` from the last.
template <class T>
void transform_layer_along_y(const Octant& octant, int table, Index z, Index length_x, const Line<T>& along_y,
                             Pack<T>* columns, Index pitch, PhaseTimer& timer) {
  const Index row_packs = ceil_div(6 * length_x, lanes<T>);
  const auto started = PhaseTimer::Clock::now();
  std::vector<Sym3> row(length_x + lanes<T>);
  for (Index y = 0; y < along_y.length(); ++y) {
    octant.row(table, y, z, std::span(row).first(length_x));
    const auto* numbers = reinterpret_cast<const double*>(row.data());
    for (Index pack = 0; pack < row_packs; ++pack, numbers += 2 * lanes<T>) {
      T rounded[2 * lanes<T>];
      std::copy_n(numbers, 2 * lanes<T>, rounded);
      columns[pack * pitch + y] = deinterleave(rounded);
    }
  }
  timer.reassign(Phase::tensor, PhaseTimer::seconds_since(started));
  const Oddness<T> parity(octant, table);
  for (Index pack = 0; pack < row_packs; ++pack)
    along_y.symmetric_spectrum(columns + pack * pitch, parity.in_row(pack, 1));
}

}  // namespace aureole::AUREOLE_ISA
