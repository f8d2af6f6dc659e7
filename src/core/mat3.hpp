// General complex 3x3 matrices.
#pragma once

#include "core/types.hpp"

namespace aureole {

/// By rows.
struct Mat3 : std::array<CVec3, 3> {
  static constexpr Mat3 diagonal(const CVec3& d) { return {{{{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}}}}; }
  static constexpr Mat3 scalar(Complex s) { return diagonal({s, s, s}); }
  /// u v^T.
  static constexpr Mat3 outer(const CVec3& u, const CVec3& v) { return {{u.x * v, u.y * v, u.z * v}}; }
  static constexpr Mat3 of_columns(const CVec3& a, const CVec3& b, const CVec3& c) {
    return {{{{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}}}};
  }
};

constexpr Mat3 operator+(const Mat3& a, const Mat3& b) { return {{a[0] + b[0], a[1] + b[1], a[2] + b[2]}}; }
constexpr Mat3 operator-(const Mat3& a, const Mat3& b) { return {{a[0] - b[0], a[1] - b[1], a[2] - b[2]}}; }
constexpr Mat3 operator*(double s, const Mat3& a) { return {{s * a[0], s * a[1], s * a[2]}}; }
constexpr Mat3 operator*(Complex s, const Mat3& a) { return {{s * a[0], s * a[1], s * a[2]}}; }
template <class T>
constexpr CVec3 operator*(const Mat3& a, const Triple<T>& v) {
  return {dot(a[0], v), dot(a[1], v), dot(a[2], v)};
}
constexpr Complex trace(const Mat3& a) { return a[0].x + a[1].y + a[2].z; }
constexpr CVec3 diagonal_of(const Mat3& a) { return {a[0].x, a[1].y, a[2].z}; }
constexpr Mat3 transposed(const Mat3& a) { return Mat3::of_columns(a[0], a[1], a[2]); }

inline CVec3 conjugated(const CVec3& v) { return {std::conj(v.x), std::conj(v.y), std::conj(v.z)}; }

Mat3 operator*(const Mat3& a, const Mat3& b);
Complex determinant(const Mat3& a);
Mat3 inverse(const Mat3& a);
/// (A + A^H) / 2.
Mat3 hermitian_part(const Mat3& a);
double frobenius_norm(const Mat3& a);

/// A = axes diag(values) dual.
struct Eigensystem {
  CVec3 values;
  Mat3 axes = Mat3::scalar(1);  ///< The eigenvectors, as columns.
  Mat3 dual = Mat3::scalar(1);  ///< The inverse of that.

  /// The matrix that has the same axes and these values.
  Mat3 with_values(const CVec3& others) const;
  Mat3 matrix() const { return with_values(values); }
};

/// A diagonal matrix keeps its order. One that lacks three eigenvectors is changed by about 1e-6, so that it has them.
Eigensystem eigensystem(const Mat3& a);

}  // namespace aureole
