// Small discrete Fourier transforms as straight-line code, for any real type with +, - and products with constants:
// vector registers on the CPU, and symbols that spell out OpenCL C.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "core/types.hpp"

namespace aureole {

/// A complex number whose parts are kept apart.
template <class Real>
struct Split {
  Real re, im;

  friend Split operator+(const Split& a, const Split& b) { return {a.re + b.re, a.im + b.im}; }
  friend Split operator-(const Split& a, const Split& b) { return {a.re - b.re, a.im - b.im}; }
  friend Split operator*(const Split& a, const Split& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  /// a + i b and a - i b.
  friend Split plus_i(const Split& a, const Split& b) { return {a.re - b.im, a.im + b.re}; }
  friend Split minus_i(const Split& a, const Split& b) { return {a.re + b.im, a.im - b.re}; }

  Split times(auto factor) const { return {re * factor, im * factor}; }
  Split times(auto c, auto s) const { return {re * c - im * s, re * s + im * c}; }
  Split times_conjugate(auto c, auto s) const { return {re * c + im * s, im * c - re * s}; }
};

/// Calls body(i) for i below count, with i a compile-time constant.
template <int count>
inline void unrolled(auto body) {
  [&]<int... i>(std::integer_sequence<int, i...>) {
    (body(std::integral_constant<int, i>{}), ...);
  }(std::make_integer_sequence<int, count>{});
}

/// X_k = sum of x_j exp(sign 2 pi i j k / n), in place. `Constant` is the type of the coefficients.
template <int n, int sign, class Constant, class Real>
inline void butterfly(Split<Real>* v);

namespace butterflies {

/// The factor to split off: a power of one prime if that leaves a coprime rest, as no twiddles are then needed.
constexpr int first_factor(int n) {
  int prime = 2, power = 1;
  while (n % prime != 0) ++prime;
  while (n % (power * prime) == 0) power *= prime;
  if (power < n) return power;
  return n > 4 && prime == 2 ? 4 : prime;
}

template <int sign, class Real>
inline Split<Real> add_turned(const Split<Real>& a, const Split<Real>& b) {
  return sign > 0 ? plus_i(a, b) : minus_i(a, b);
}

/// Times exp(2 pi i k / n).
template <int k, int n, class Constant, class Real>
inline Split<Real> rotate(const Split<Real>& z) {
  if constexpr (k == 0) {
    return z;
  } else if constexpr (4 * k == n) {
    return {-z.im, z.re};
  } else if constexpr (4 * k == -n) {
    return {z.im, -z.re};
  } else if constexpr (8 * k % n == 0 &&
                       4 * k % n != 0) {  // an odd number of eighths: the next sum takes up the factor
    constexpr int eighths = 8 * k / n;
    return rotate<(eighths + (eighths > 0 ? -1 : 1)) / 2, 4, Constant>(add_turned<eighths>(z, z))
        .times(Constant(std::numbers::sqrt2 / 2));
  } else {
    return z.times(Constant(std::cos(2 * pi * k / n)), Constant(std::sin(2 * pi * k / n)));
  }
}

/// Pairs x_j with x_(n-j), which leaves real coefficients.
template <int n, int sign, class Constant, class Real>
inline void odd_prime(Split<Real>* v) {
  constexpr int half = n / 2;
  Split<Real> sums[half], differences[half];
  const Split<Real> first = v[0];
  unrolled<half>([&](auto j) {
    sums[j] = v[j + 1] + v[n - 1 - j];
    differences[j] = v[j + 1] - v[n - 1 - j];
    v[0] = v[0] + sums[j];
  });
  unrolled<half>([&](auto k) {
    Split<Real> even = first, odd;
    unrolled<half>([&](auto j) {
      const double angle = 2 * pi * ((j + 1) * (k + 1) % n) / n;
      even = even + sums[j].times(Constant(std::cos(angle)));
      const Split<Real> term = differences[j].times(Constant(std::sin(angle)));
      odd = j == 0 ? term : odd + term;
    });
    v[k + 1] = add_turned<sign>(even, odd);
    v[n - 1 - k] = add_turned<-sign>(even, odd);
  });
}

/// By Good and Thomas if the factors are coprime, else by Cooley and Tukey.
template <int a, int b, int sign, class Constant>
inline void composite(auto input, auto output) {
  constexpr int n = a * b;
  constexpr bool coprime = std::gcd(a, b) == 1;
  using Value = decltype(input(0));
  Value grid[a][b];
  unrolled<b>([&](auto j) {
    Value column[a];
    unrolled<a>([&](auto i) { column[i] = input(coprime ? (i * b + j * a) % n : i * b + j); });
    butterfly<a, sign, Constant>(column);
    unrolled<a>([&](auto i) { grid[i][j] = rotate<coprime ? 0 : sign * i * j, n, Constant>(column[i]); });
  });
  unrolled<a>([&](auto i) {
    butterfly<b, sign, Constant>(grid[i]);
    unrolled<b>([&](auto j) { output(i + j * a, grid[i][coprime ? (i + j * a) % b : j]); });
  });
}

}  // namespace butterflies

template <int n, int sign, class Constant, class Real>
inline void butterfly(Split<Real>* v) {
  if constexpr (n == 2) {
    const Split<Real> first = v[0];
    v[0] = first + v[1];
    v[1] = first - v[1];
  } else if constexpr (n == 4) {
    const Split<Real> a = v[0] + v[2], b = v[0] - v[2], c = v[1] + v[3], d = v[1] - v[3];
    v[0] = a + c;
    v[1] = butterflies::add_turned<sign>(b, d);
    v[2] = a - c;
    v[3] = butterflies::add_turned<-sign>(b, d);
  } else if constexpr (n > 1) {
    constexpr int factor = butterflies::first_factor(n);
    if constexpr (factor == n) {
      butterflies::odd_prime<n, sign, Constant>(v);
    } else {
      butterflies::composite<factor, n / factor, sign, Constant>(
          [=](int j) { return v[j]; }, [=](int k, const Split<Real>& value) { v[k] = value; });
    }
  }
}

/// The same from input(j) to output(k, X_k). Each is called as near to its use as can be, which spares registers, but
/// all inputs come before the first output.
template <int n, int sign, class Constant>
inline void butterfly_between(auto input, auto output) {
  if constexpr (butterflies::first_factor(std::max(n, 2)) < n && n != 4) {
    constexpr int factor = butterflies::first_factor(n);
    butterflies::composite<factor, n / factor, sign, Constant>(input, output);
  } else {
    decltype(input(0)) v[n];
    unrolled<n>([&](int j) { v[j] = input(j); });
    butterfly<n, sign, Constant>(v);
    unrolled<n>([&](int k) { output(k, v[k]); });
  }
}

}  // namespace aureole
