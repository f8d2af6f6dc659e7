#include "core/mat3.hpp"

#include <algorithm>

namespace aureole {
namespace {

CVec3 unit_vector(const CVec3& v) { return 1 / std::sqrt(norm2(v)) * v; }

Mat3 adjugate(const Mat3& a) { return Mat3::of_columns(cross(a[1], a[2]), cross(a[2], a[0]), cross(a[0], a[1])); }

/// Of a matrix without trace, by Cardano's formula for x^3 = p x + q. It is at least its own size from the other two,
/// and so is found to full precision even where they are equal.
Complex largest_eigenvalue(const Mat3& traceless) {
  const Complex p = trace(traceless * traceless) / 2.0, q = determinant(traceless);
  const Complex root = std::sqrt(q * q / 4.0 - cube(p) / 27.0);
  const Complex cubed = std::norm(q / 2.0 + root) > std::norm(q / 2.0 - root) ? q / 2.0 + root : q / 2.0 - root;
  if (cubed == 0.0) return 0;
  constexpr Complex third_of_turn{-0.5, std::numbers::sqrt3 / 2};
  Complex u = std::polar(std::cbrt(std::abs(cubed)), std::arg(cubed) / 3), v = p / (3.0 * u), largest = 0;
  for (int turn = 0; turn < 3; ++turn, u *= third_of_turn, v *= std::conj(third_of_turn)) {
    if (std::norm(u + v) > std::norm(largest)) largest = u + v;
  }
  return largest;
}

/// An orthonormal basis of the vectors x with w . x = 0.
std::array<CVec3, 2> basis_across(const CVec3& w) {
  CVec3 least;
  least[std::ranges::min({0, 1, 2}, {}, [&](int axis) { return std::norm(w[axis]); })] = 1;
  const CVec3 first = unit_vector(cross(w, least));
  return {first, unit_vector(cross(w, conjugated(first)))};
}

struct Eigenpair {
  Complex value;
  CVec3 vector;
};

/// Within a plane that the matrix maps to itself. Values that differ by less than `rounding` are taken as equal.
std::array<Eigenpair, 2> eigenpairs_in(const Mat3& matrix, const std::array<CVec3, 2>& plane, double rounding) {
  const auto& [u, v] = plane;
  const CVec3 of_u = matrix * u, of_v = matrix * v;
  const Complex first = dot(conjugated(u), of_u), second = dot(conjugated(v), of_v), mean = (first + second) / 2.0;
  const Complex a = first - mean, b = dot(conjugated(u), of_v), c = dot(conjugated(v), of_u);  // [[a, b], [c, -a]]
  const double size = std::sqrt(norm2({a, b, c}));
  if (size <= rounding) return {{{mean, u}, {mean, v}}};
  constexpr double least_split = 1e-4;  // which changes the matrix by its square
  Complex split = std::sqrt(a * a + b * c);
  if (std::norm(split) < square(least_split * size)) split = least_split * size;
  const auto pair = [&](Complex d) {
    const bool by_first_row = std::norm(b) + std::norm(d - a) > std::norm(d + a) + std::norm(c);
    return Eigenpair{mean + d, unit_vector(by_first_row ? b * u + (d - a) * v : (d + a) * u + c * v)};
  };
  return {pair(split), pair(-split)};
}

}  // namespace

Mat3 operator*(const Mat3& a, const Mat3& b) {
  const auto row = [&](const CVec3& r) { return r.x * b[0] + r.y * b[1] + r.z * b[2]; };
  return {{row(a[0]), row(a[1]), row(a[2])}};
}

Complex determinant(const Mat3& a) { return dot(a[0], cross(a[1], a[2])); }

Mat3 inverse(const Mat3& a) { return 1.0 / determinant(a) * adjugate(a); }

Mat3 hermitian_part(const Mat3& a) {
  return 0.5 * (a + Mat3::of_columns(conjugated(a[0]), conjugated(a[1]), conjugated(a[2])));
}

double frobenius_norm(const Mat3& a) { return std::sqrt(norm2(a[0]) + norm2(a[1]) + norm2(a[2])); }

Mat3 Eigensystem::with_values(const CVec3& others) const {
  return axes * Mat3{{others.x * dual[0], others.y * dual[1], others.z * dual[2]}};
}

Eigensystem eigensystem(const Mat3& a) {
  const double rounding = 1e-14 * frobenius_norm(a);
  if (frobenius_norm(a - Mat3::diagonal(diagonal_of(a))) <= rounding) return {diagonal_of(a)};
  const Complex mean = trace(a) / 3.0;
  const double spread = frobenius_norm(a - Mat3::scalar(mean));
  Mat3 traceless = 1 / spread * (a - Mat3::scalar(mean));
  Complex largest = largest_eigenvalue(traceless);
  if (constexpr double nearly_nilpotent = 1e-4; std::norm(largest) < square(nearly_nilpotent)) {
    constexpr Mat3 of_no_symmetry{{{{0.31, 0.83, -0.47}, {0.83, 0.59, 0.67}, {-0.47, 0.67, -0.9}}}};
    traceless = traceless + 1e-6 * of_no_symmetry;
    largest = largest_eigenvalue(traceless);
  }
  // This is a multiple of the right eigenvector times the left one. The other two right ones are across the left one.
  const Mat3 dyad = adjugate(traceless - Mat3::scalar(largest));
  const CVec3 left = std::ranges::max(dyad, {}, norm2), right = std::ranges::max(transposed(dyad), {}, norm2);
  const auto [second, third] = eigenpairs_in(traceless, basis_across(left), rounding / spread);
  Eigensystem result{CVec3{mean, mean, mean} + spread * CVec3{largest, second.value, third.value},
                     Mat3::of_columns(unit_vector(right), second.vector, third.vector)};
  result.dual = inverse(result.axes);
  for (int i = 0; i < 3; ++i) {  // so that rounding gives a clear material neither loss nor gain
    if (std::abs(result.values[i].imag()) <= rounding) result.values[i].imag(0);
  }
  return result;
}

}  // namespace aureole
