#pragma once

#include <span>
#include <vector>

namespace aureole {

/// Generalised least squares for a constant, from numbers whose errors have the covariance K times an unknown factor.
struct ConstantFit {
  /// K is by rows, and positive definite.
  explicit ConstantFit(std::vector<double> covariance);

  /// Of how well K explains numbers with this weighted sum of squared residuals; up to a constant.
  double log_likelihood(double squared_residuals) const;

  std::vector<double> weights;  ///< K^-1 1 / s, with s = 1^T K^-1 1: the constant is their product with the numbers.
  std::vector<double> misfit;   ///< K^-1 - s w w^T, whose quadratic form is the weighted sum of squared residuals.
  double information;           ///< s
  double log_evidence;          ///< -log(s det K) / 2, the part of the likelihood that does not depend on the numbers.
};

/// y^T M y, for a square matrix by rows that has no negative eigenvalue.
double quadratic_form(std::span<const double> matrix, std::span<const double> y);

}  // namespace aureole
