// Numbers, 3-vectors and symmetric 3x3 tensors.
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <numbers>

namespace aureole {

using Index = std::int64_t;
using Complex = std::complex<double>;

inline constexpr double pi = std::numbers::pi;
inline constexpr double degree = pi / 180;
inline constexpr Complex imaginary_unit{0, 1};

enum class Precision { fp32, fp64 };

/// Bytes in one complex number.
constexpr Index complex_bytes(Precision precision) { return precision == Precision::fp32 ? 8 : 16; }

constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
constexpr Index round_up(Index a, Index multiple) { return ceil_div(a, multiple) * multiple; }
constexpr auto square(auto x) { return x * x; }
constexpr auto cube(auto x) { return x * x * x; }

/// exp(i z).
inline Complex cis(double z) { return {std::cos(z), std::sin(z)}; }
inline Complex cis(Complex z) { return std::exp(-z.imag()) * cis(z.real()); }

/// The half-open interval [begin, end).
struct Range {
  Index begin = 0, end = 0;
  constexpr Index size() const { return end - begin; }
  constexpr bool contains(Index i) const { return begin <= i && i < end; }
  friend constexpr bool operator==(const Range&, const Range&) = default;
};

/// Part `part` of `parts` nearly equal parts of [0, count).
constexpr Range even_share(Index count, Index parts, Index part) {
  return {count * part / parts, count * (part + 1) / parts};
}

template <class T>
struct Triple {
  T x{}, y{}, z{};
  constexpr T& operator[](Index axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr const T& operator[](Index axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  friend constexpr bool operator==(const Triple&, const Triple&) = default;
};
using Vec3 = Triple<double>;
using CVec3 = Triple<Complex>;
using Int3 = Triple<Index>;

template <class T>
constexpr Triple<T> operator+(const Triple<T>& a, const Triple<T>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
template <class T>
constexpr Triple<T> operator-(const Triple<T>& a, const Triple<T>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
template <class T>
constexpr Triple<T> operator-(const Triple<T>& a) {
  return {-a.x, -a.y, -a.z};
}
template <class T>
constexpr Triple<T> operator*(double s, const Triple<T>& a) {
  return {s * a.x, s * a.y, s * a.z};
}
template <class T>
constexpr CVec3 operator*(Complex s, const Triple<T>& a) {
  return {s * a.x, s * a.y, s * a.z};
}
/// Never conjugates.
template <class A, class B>
constexpr auto dot(const Triple<A>& a, const Triple<B>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
template <class A, class B>
constexpr Triple<decltype(A{} * B{})> cross(const Triple<A>& a, const Triple<B>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
constexpr CVec3 to_complex(const Vec3& a) { return {a.x, a.y, a.z}; }
constexpr Vec3 to_real(const Int3& a) { return {double(a.x), double(a.y), double(a.z)}; }
constexpr Vec3 elementwise(const Vec3& a, const Vec3& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
constexpr double product(const Vec3& a) { return a.x * a.y * a.z; }
/// The number of cells in a box, which may exceed any integer type.
constexpr double cell_count(const Int3& box) { return product(to_real(box)); }
inline double norm2(const CVec3& a) { return std::norm(a.x) + std::norm(a.y) + std::norm(a.z); }
inline double length(const Vec3& a) { return std::sqrt(dot(a, a)); }
inline Vec3 normalized(const Vec3& a) { return (1 / std::hypot(a.x, a.y, a.z)) * a; }

/// A complex symmetric tensor in Voigt order: xx, yy, zz, yz, xz, xy. Element 3 + c couples the two axes other than c.
struct Sym3 : std::array<Complex, 6> {
  static constexpr Sym3 diagonal(const CVec3& d) { return {{d.x, d.y, d.z, 0, 0, 0}}; }
  static constexpr Sym3 scalar(Complex s) { return diagonal({s, s, s}); }
  /// a I + b r r^T.
  static constexpr Sym3 dyadic(Complex a, Complex b, const Vec3& r) {
    return {{a + b * (r.x * r.x), a + b * (r.y * r.y), a + b * (r.z * r.z), b * (r.y * r.z), b * (r.x * r.z),
             b * (r.x * r.y)}};
  }
  constexpr bool is_scalar() const { return *this == scalar(front()); }
};

constexpr Sym3 operator+(Sym3 a, const Sym3& b) {
  for (int i = 0; i < 6; ++i) a[i] += b[i];
  return a;
}
constexpr Sym3 operator-(Sym3 a, const Sym3& b) {
  for (int i = 0; i < 6; ++i) a[i] -= b[i];
  return a;
}
constexpr Sym3 scaled(Sym3 a, auto factor) {
  for (Complex& element : a) element *= factor;
  return a;
}
constexpr CVec3 operator*(const Sym3& t, const CVec3& v) {
  return {t[0] * v.x + t[5] * v.y + t[4] * v.z, t[5] * v.x + t[1] * v.y + t[3] * v.z,
          t[4] * v.x + t[3] * v.y + t[2] * v.z};
}

/// Inverts a symmetric tensor in Voigt order by cofactors. `reciprocal` gives 1/z for the element type.
template <class Z>
inline void invert_symmetric(Z* t, auto reciprocal) {
  const Z cofactor[6] = {t[1] * t[2] - t[3] * t[3], t[0] * t[2] - t[4] * t[4], t[0] * t[1] - t[5] * t[5],
                         t[4] * t[5] - t[0] * t[3], t[3] * t[5] - t[1] * t[4], t[3] * t[4] - t[2] * t[5]};
  const Z scale = reciprocal(t[0] * cofactor[0] + t[5] * cofactor[5] + t[4] * cofactor[4]);
  for (int i = 0; i < 6; ++i) t[i] = cofactor[i] * scale;
}
inline Sym3 inverse(Sym3 t) {
  invert_symmetric(t.data(), [](Complex z) { return 1.0 / z; });
  return t;
}

/// amplitude * exp(i wavevector . r).
struct PlaneWave {
  CVec3 amplitude, wavevector;
};

/// Mirror planes through the centre, and the quarter turn about z.
struct Symmetry {
  bool mirror_x = true, mirror_y = true, mirror_z = true, quarter_turn = true;
  static constexpr Symmetry none() { return {false, false, false, false}; }
  /// Clears what a vector tied to the problem breaks.
  void break_along(const Vec3& v) {
    if (!is_zero(v.x)) mirror_x = quarter_turn = false;
    if (!is_zero(v.y)) mirror_y = quarter_turn = false;
    if (!is_zero(v.z)) mirror_z = false;
  }
  /// So that cos 90 and sin 180 degrees count as zero.
  static bool is_zero(double component) { return std::abs(component) < 1e-15; }
};

}  // namespace aureole
