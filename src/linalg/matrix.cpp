#include "linalg/matrix.hpp"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>

#include <algorithm>
#include <memory>

namespace aureole {
namespace {

gsl_matrix_complex view(const Matrix& a) {
  return gsl_matrix_complex_const_view_array(reinterpret_cast<const double*>(a.values.data()), a.rows, a.columns)
      .matrix;
}

bool is_finite(const Matrix& a) {
  return std::ranges::all_of(a.values, [](Complex z) { return std::isfinite(std::norm(z)); });
}

/// The upper triangular t with t^H t = g, and its inverse, for a g with a unit diagonal. None if a pivot is below
/// `least`.
std::optional<Root> cholesky_root(const Matrix& g, double least) {
  const Index size = g.rows;
  Root root{{size, size}, {size, size}};
  auto& [t, inverse] = root;
  for (Index j = 0; j < size; ++j) {
    double pivot = 1;
    for (Index i = 0; i < j; ++i) {
      Complex sum = g(i, j);
      for (Index k = 0; k < i; ++k) sum -= std::conj(t(k, i)) * t(k, j);
      t(i, j) = sum * inverse(i, i).real();
      pivot -= std::norm(t(i, j));
    }
    if (!(pivot > least)) return std::nullopt;
    t(j, j) = std::sqrt(pivot);
    inverse(j, j) = 1 / std::sqrt(pivot);
    for (Index i = 0; i < j; ++i) {
      for (Index k = i; k < j; ++k) inverse(i, j) -= inverse(i, k) * t(k, j);
      inverse(i, j) *= inverse(j, j).real();
    }
  }
  return root;
}

}  // namespace

Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix c(a.rows, b.columns);
  gsl_matrix_complex left = view(a), right = view(b), result = view(c);
  gsl_blas_zgemm(CblasNoTrans, CblasNoTrans, {{1, 0}}, &left, &right, {{0, 0}}, &result);
  return c;
}

Matrix operator-(Matrix a) {
  for (Complex& value : a.values) value = -value;
  return a;
}

Matrix transposed(const Matrix& a) {
  Matrix result(a.columns, a.rows);
  gsl_matrix_complex source = view(a), target = view(result);
  gsl_matrix_complex_transpose_memcpy(&target, &source);
  return result;
}

std::optional<Matrix> inverted(Matrix a) {
  std::vector<std::size_t> order(a.rows);
  gsl_permutation pivots{order.size(), order.data()};
  gsl_matrix_complex factors = view(a);
  int sign = 0;
  gsl_linalg_complex_LU_decomp(&factors, &pivots, &sign);
  for (Index i = 0; i < a.rows; ++i) {
    if (a(i, i) == 0.0) return std::nullopt;  // GSL would abort
  }
  gsl_linalg_complex_LU_invx(&factors, &pivots);
  return is_finite(a) ? std::optional(std::move(a)) : std::nullopt;
}

std::optional<Root> gram_root(Matrix g, double rounding) {
  const Index size = g.rows;
  std::vector<double> norms(size), eigenvalues(size);
  for (Index i = 0; i < size; ++i) norms[i] = std::sqrt(g(i, i).real());
  for (Index i = 0; i < size * size; ++i) g.values[i] /= norms[i / size] * norms[i % size];
  if (!is_finite(g)) return std::nullopt;

  // Cholesky's factor is many times quicker to find than the eigenvectors, and serves if no direction is near rounding.
  constexpr double clear_of_rounding = 1000;
  if (std::optional<Root> root = cholesky_root(g, clear_of_rounding * rounding)) {
    for (Index i = 0; i < size * size; ++i) {
      root->factor.values[i] *= norms[i % size];
      root->inverse.values[i] /= norms[i / size];
    }
    return root;
  }

  Matrix eigenvectors(size, size);
  gsl_matrix_complex scaled = view(g), vectors = view(eigenvectors);
  gsl_vector values = gsl_vector_view_array(eigenvalues.data(), size).vector;
  const std::unique_ptr<gsl_eigen_hermv_workspace, void (*)(gsl_eigen_hermv_workspace*)> workspace(
      gsl_eigen_hermv_alloc(size), gsl_eigen_hermv_free);
  gsl_eigen_hermv(&scaled, &values, &vectors, workspace.get());

  Root root{{size, size}, {size, size}};
  for (Index j = 0; j < size; ++j) {
    const double length = std::sqrt(std::max(eigenvalues[j], rounding));
    for (Index i = 0; i < size; ++i) {
      root.factor(j, i) = length * norms[i] * std::conj(eigenvectors(i, j));
      root.inverse(i, j) = eigenvectors(i, j) / (length * norms[i]);
    }
  }
  return root;
}

}  // namespace aureole
