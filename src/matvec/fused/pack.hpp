// A register of real parts and one of imaginary parts. Lanes run across lines, so butterflies need no shuffles.
#pragma once

#include <limits>

#include "core/simd.hpp"
#include "matvec/butterfly.hpp"

namespace aureole::AUREOLE_ISA {

template <class T>
using Pack = Split<Simd<T>>;

/// Left to itself, the compiler loads an operand again for each use, and the load ports are then the limit.
template <class V>
inline Split<V> loaded_once(const volatile Split<V>& z) {
  return {z.re, z.im};
}

template <class T>
inline Pack<T> deinterleave(const T* numbers) {
  const Simd<T> a = load(numbers), b = load(numbers + lanes<T>);
  return {shuffle<[](int i) { return 2 * i; }>(a, b), shuffle<[](int i) { return 2 * i + 1; }>(a, b)};
}

template <class T>
inline void interleave(const Pack<T>& z, T* numbers) {
  store(numbers, shuffle<[](int i) { return i / 2 + i % 2 * lanes<T>; }>(z.re, z.im));
  store(numbers + lanes<T>, shuffle<[](int i) { return (i + lanes<T>) / 2 + i % 2 * lanes<T>; }>(z.re, z.im));
}

/// Transposes a square of registers: by exchanging ever smaller blocks, down to those of 16 bytes, and then by zipping
/// within these. Each of those shuffles is one instruction.
template <class T, int block = lanes<T> / 2>
inline void transpose(Simd<T>* rows) {
  constexpr int inner = 16 / sizeof(T);
  Simd<T> before[lanes<T>];
  unrolled<lanes<T>>([&](auto row) { before[row] = rows[row]; });
  unrolled<lanes<T>>([&](auto number) {
    constexpr int row = number;
    if constexpr (block >= inner) {
      rows[row] = shuffle<[](int i) { return ((i & block) != 0 ? lanes<T> - block : 0) + i + (row & block); }>(
          before[row & ~block], before[row | block]);
    } else {
      constexpr int first = row / inner * inner + row % inner / 2, half = row % 2 * inner / 2;
      rows[row] = shuffle<[](int i) { return i % 2 * lanes<T> + i / inner * inner + half + i % inner / 2; }>(
          before[first], before[first + inner / 2]);
    }
  });
  if constexpr (block > 1) transpose<T, block / 2>(rows);
}

/// Transposes the square of packs from(0), from(1), ... into to(0), to(1), ...
template <class T>
[[gnu::flatten]] inline void transpose_packs(auto from, auto to) {
  unrolled<2>([&](auto imaginary) {
    constexpr auto part = imaginary == 0 ? &Pack<T>::re : &Pack<T>::im;
    Simd<T> rows[lanes<T>];
    unrolled<lanes<T>>([&](auto i) { rows[i] = from(i).*part; });
    transpose<T>(rows);
    unrolled<lanes<T>>([&](auto i) { to(i).*part = rows[i]; });
  });
}

/// Half a pack in one register: the real parts of lanes/2 numbers, then their imaginary parts.
template <class T, int half>
inline Simd<T> half_of(const Pack<T>& z) {
  constexpr int size = lanes<T> / 2;
  return shuffle<[](int i) { return half * size + (i < size ? i : i + size); }>(z.re, z.im);
}

/// The pack with those two halves.
template <class T>
inline Pack<T> joined(Simd<T> lower, Simd<T> upper) {
  constexpr int size = lanes<T> / 2;
  return {shuffle<[](int i) { return i < size ? i : i + size; }>(lower, upper),
          shuffle<[](int i) { return i < size ? i + size : i + 2 * size; }>(lower, upper)};
}

template <class T>
inline Pack<T> doubled(Simd<T> half) {
  return joined<T>(half, half);
}

/// The signs that a mirror across one axis gives to the packs of a row, whose lanes are 3 x + component.
template <class T>
class RowSigns {
 public:
  explicit RowSigns(int axis) {
    for (int pack = 0; pack < 3; ++pack)
      signs_[pack] = by_lane<T>([&](int lane) { return (pack * lanes<T> + lane) % 3 == axis ? -1 : 1; });
  }
  /// In the form that Line asks for.
  auto of(Index pack, int parity) const {
    return [signs = T(parity) * signs_[pack % 3]](Index) { return signs; };
  }

 private:
  Simd<T> signs_[3];
};

/// The same for a line along x whose packs are the components.
template <class T>
inline auto mirror_signs_along_x(int parity) {
  return [=](Index component) { return Simd<T>{} + T(component == 0 ? -parity : parity); };
}

template <class T>
inline Pack<T> swap_halves(const Pack<T>& z) {
  constexpr auto pick = [](int i) { return i ^ (lanes<T> / 2); };
  return {shuffle<pick>(z.re, z.re), shuffle<pick>(z.im, z.im)};
}

/// sum + a b, as four fused multiply-adds.
template <class V>
inline Split<V> multiply_add(const Split<V>& sum, const Split<V>& a, const Split<V>& b) {
  return {sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
}

/// Zero where z is, as in the lanes that pad a group.
template <class T>
inline Pack<T> reciprocal(const Pack<T>& z) {
  return Pack<T>{z.re, -z.im}.times(1 / (z.re * z.re + z.im * z.im + std::numeric_limits<T>::min()));
}

/// Starts a pack on its way to the second-level cache.
template <class V>
inline void prefetch(const Split<V>* pack) {
  __builtin_prefetch(&pack->re, 0, 2);
  if (sizeof(V) >= 64) __builtin_prefetch(&pack->im, 0, 2);
}

/// A stride of an odd number of packs spreads over all cache sets.
constexpr Index odd_pitch(Index packs) { return packs | 1; }

}  // namespace aureole::AUREOLE_ISA
