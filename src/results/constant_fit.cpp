#include "results/constant_fit.hpp"

#include <gsl/gsl_linalg.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace aureole {

ConstantFit::ConstantFit(std::vector<double> covariance)
    : weights(std::size_t(std::lround(std::sqrt(covariance.size())))), misfit(std::move(covariance)) {
  const std::size_t n = weights.size();
  gsl_matrix_view matrix = gsl_matrix_view_array(misfit.data(), n, n);
  gsl_linalg_cholesky_decomp1(&matrix.matrix);
  double log_root_determinant = 0;
  for (std::size_t i = 0; i < n; ++i) log_root_determinant += std::log(misfit[i * n + i]);
  gsl_linalg_cholesky_invert(&matrix.matrix);
  for (std::size_t i = 0; i < n; ++i) weights[i] = std::reduce(&misfit[i * n], &misfit[i * n] + n);
  information = std::reduce(weights.begin(), weights.end());
  for (double& weight : weights) weight /= information;
  for (std::size_t i = 0; i < n * n; ++i) misfit[i] -= information * weights[i / n] * weights[i % n];
  log_evidence = -log_root_determinant - std::log(information) / 2;
}

double ConstantFit::log_likelihood(double squared_residuals) const {
  return log_evidence - double(weights.size() - 1) / 2 * std::log(squared_residuals);
}

double quadratic_form(std::span<const double> matrix, std::span<const double> y) {
  double sum = 0;
  for (std::size_t i = 0; i < y.size(); ++i)
    sum += y[i] * std::transform_reduce(y.begin(), y.end(), &matrix[i * y.size()], 0.0);
  return std::max(sum, 0.0);
}

}  // namespace aureole
