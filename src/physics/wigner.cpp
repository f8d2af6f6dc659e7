#include "physics/wigner.hpp"

#include <algorithm>
#include <utility>

namespace aureole {

/// By the upward recurrence in l: Mishchenko, Travis & Lacis, Scattering, Absorption, and Emission of Light by Small
/// Particles (2002), appendix B.
void wigner_d(int m, int n, double angle, std::span<double> by_degree) {
  const int first = std::max(std::abs(m), std::abs(n)), sines = std::abs(m - n), cosines = std::abs(m + n);
  const Complex half = cis(angle / 2);
  const double x = square(half).real();
  double previous = 0, current = n < m && sines % 2 != 0 ? -1 : 1;
  for (int i = 1; i <= sines; ++i) current *= half.imag() * std::sqrt(double(cosines + i) / i);
  current *= std::pow(half.real(), cosines);
  std::ranges::fill(by_degree, 0);
  double root = 0;
  for (int l = first; l < std::ssize(by_degree); ++l) {
    by_degree[l] = current;
    const double next_root = std::sqrt((square(l + 1.0) - m * m) * (square(l + 1.0) - n * n));
    const double next =
        l == 0 ? x : ((2 * l + 1) * (l * (l + 1) * x - m * n) * current - (l + 1) * root * previous) / (l * next_root);
    previous = std::exchange(current, next);
    root = next_root;
  }
}

HarmonicTilt::HarmonicTilt(int top, double angle) : top_(top), angle_(angle) {
  for (int l = 0; l <= top; ++l) matrices_.emplace_back(square(2 * l + 1));
  std::vector<double> d(top + 1);
  for (int m = 0; m <= top; ++m) {
    for (int n = -m; n <= m; ++n) {
      wigner_d(m, n, angle, d);
      for (int l = m; l <= top; ++l) {
        const auto at = [&](int row, int column) -> double& {
          return matrices_[l][(l + row) * (2 * l + 1) + l + column];
        };
        at(m, n) = at(-n, -m) = d[l];
        at(n, m) = at(-m, -n) = (m - n) % 2 == 0 ? d[l] : -d[l];
      }
    }
  }
}

std::vector<Complex> HarmonicTilt::operator()(std::span<const Complex> coefficients) const {
  std::vector<Complex> tilted(coefficients.size());
  for (int l = 0; l <= top_; ++l) {
    const Index first = harmonic_number(l, -l), size = 2 * l + 1;
    for (Index m = 0; m < size; ++m) {
      const Complex own = coefficients[first + m];
      const double* const row = &matrices_[l][m * size];
      for (Index n = 0; n < size; ++n) tilted[first + n] += row[n] * own;
    }
  }
  return tilted;
}

}  // namespace aureole
