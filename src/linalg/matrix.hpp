#pragma once

#include <optional>
#include <vector>

#include "core/types.hpp"

namespace aureole {

/// A dense row-major matrix on the host.
struct Matrix {
  Index rows = 0, columns = 0;
  std::vector<Complex> values;

  Matrix() = default;
  Matrix(Index rows, Index columns) : rows(rows), columns(columns), values(rows * columns) {}
  Complex& operator()(Index row, Index column) { return values[row * columns + column]; }
  const Complex& operator()(Index row, Index column) const { return values[row * columns + column]; }
};

// What follows is for small matrices; HostKernels has the product for large ones.

Matrix operator*(const Matrix& a, const Matrix& b);
Matrix operator-(Matrix a);
Matrix transposed(const Matrix& a);
/// None if the matrix is singular or not finite.
std::optional<Matrix> inverted(Matrix a);

struct Root {
  Matrix factor, inverse;
};
/// An invertible t with t^H t = g, for a Gram matrix g. Directions that are lost in `rounding` get that length instead.
/// None if g is not finite or has an empty column. Stathopoulos & Wu, SIAM J. Sci. Comput. 23, 2165 (2002).
std::optional<Root> gram_root(Matrix g, double rounding);

}  // namespace aureole
