// Vector registers, for the files that are compiled once per instruction set. The build sets AUREOLE_ISA to the
// set's name and AUREOLE_VECTOR_BYTES to its width; the namespace keeps the copies apart.
#pragma once

#include <cstddef>
#include <cstring>
#include <utility>

namespace aureole::AUREOLE_ISA {

template <class T, int bytes = AUREOLE_VECTOR_BYTES>
struct Register {
  using Type [[gnu::vector_size(bytes)]] = T;
};
template <class T>
using Simd = typename Register<T>::Type;

template <class T>
inline constexpr int lanes = AUREOLE_VECTOR_BYTES / sizeof(T);

template <class T>
[[gnu::always_inline]] inline Simd<T> load(const T* from) {
  Simd<T> value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
[[gnu::always_inline]] inline void store(T* to, Simd<T> value) {
  std::memcpy(to, &value, sizeof value);
}

/// to = from + addend. The addend may be null, or the same as `to`.
template <class T>
[[gnu::always_inline]] inline void copy_adding(std::ptrdiff_t count, const T* from, const T* addend, T* to) {
  if (count < lanes<T>) {
    for (int i = 0; i < count; ++i) to[i] = addend == nullptr ? from[i] : from[i] + addend[i];
    return;
  }
  const auto sum = [=](std::ptrdiff_t i) {
    return addend == nullptr ? load(from + i) : load(from + i) + load(addend + i);
  };
  const std::ptrdiff_t last = count - lanes<T>;
  const Simd<T> end = sum(last);  // it overlaps the register before it
  for (std::ptrdiff_t i = 0; i < last; i += lanes<T>) store(to + i, sum(i));
  store(to + last, end);
}

/// Lane i of the result is lane pick(i) of a and b laid end to end.
template <auto pick, class V>
[[gnu::always_inline]] inline V shuffle(V a, V b) {
  return [&]<int... i>(std::integer_sequence<int, i...>) {
    return __builtin_shufflevector(a, b, pick(i)...);
  }(std::make_integer_sequence<int, sizeof(V) / sizeof(a[0])>{});
}

/// A register whose lane i holds value(i).
template <class T>
[[gnu::always_inline]] inline Simd<T> by_lane(auto value) {
  Simd<T> result{};
  for (int i = 0; i < lanes<T>; ++i) result[i] = T(value(i));
  return result;
}

/// Exchanges the parts of interleaved complex numbers.
template <class V>
[[gnu::always_inline]] inline V swap_pairs(V a) {
  return shuffle<[](int i) { return i ^ 1; }>(a, a);
}

}  // namespace aureole::AUREOLE_ISA
