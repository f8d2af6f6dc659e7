#pragma once

#include <functional>
#include <span>

#include "core/instruction_set.hpp"
#include "parallel/threads.hpp"
#include "physics/lateral_waves.hpp"

namespace aureole {

/// Whole offsets along x and y, between voxels with these sides.
struct LateralOffsets {
  Range xs, ys;
  Vec3 sides;

  const Range& along(int axis) const { return axis == 0 ? xs : ys; }
  /// The longest along each axis.
  Vec3 extent() const {
    const auto longest = [](Range r) { return double(std::max(-r.begin, r.end - 1)); };
    return elementwise({longest(xs), longest(ys), 0}, sides);
  }
};

/// So many numbers for each offset.
class OffsetTable {
 public:
  OffsetTable(const LateralOffsets& offsets, Index width, int slow_axis);

  std::span<Complex> at(Index x, Index y) { return {&values_[place(x, y)], std::size_t(width_)}; }
  std::span<const Complex> at(Index x, Index y) const { return {&values_[place(x, y)], std::size_t(width_)}; }
  const LateralOffsets& offsets() const { return offsets_; }

 private:
  Index place(Index x, Index y) const {
    return (x - offsets_.xs.begin) * steps_.x + (y - offsets_.ys.begin) * steps_.y;
  }

  LateralOffsets offsets_;
  Index width_;
  Int3 steps_;
  std::vector<Complex> values_;
};

/// Adds its numbers for a wavevector to zeros. Any thread may call it.
using Symbol = std::function<void(const LateralWavevector&, std::span<Complex>)>;

/// The sum over the waves of weight * symbol * exp(i Q . r), at each offset r.
OffsetTable sum_waves(const LateralWaves& waves, const LateralOffsets& offsets, Index width, const Symbol& symbol,
                      InstructionSet set, Threads& threads);

template <class T>
auto as_tensors(std::span<T> numbers) {
  using Element = std::conditional_t<std::is_const_v<T>, const Sym3, Sym3>;
  return std::span(reinterpret_cast<Element*>(numbers.data()), numbers.size() / 6);
}

}  // namespace aureole
