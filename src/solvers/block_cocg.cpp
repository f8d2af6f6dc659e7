// Block COCG, in which each column is sought in the Krylov spaces of all. The residuals are kept as Q xi with Q
// orthonormal: Dubrulle, Electron. Trans. Numer. Anal. 12, 216 (2001). Per step and column: 1 product, 1 preconditioner
// and 5.5 products of a block with a vector.
#include "solvers/block_cocg.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "solvers/method.hpp"

namespace aureole {
namespace {

double largest_column_norm2(const Matrix& matrix) {
  std::vector<double> sums(matrix.columns);
  for (Index i = 0; i < std::ssize(matrix.values); ++i) sums[i % matrix.columns] += std::norm(matrix.values[i]);
  return std::ranges::max(sums);
}

}  // namespace

BlockSolution block_cocg(const BlockSystem& system, Block b, Index max_steps) {
  const auto& [space, algebra, matrix, preconditioner] = system;
  const Precision precision = b.front().precision;
  const double rounding = precision == Precision::fp32 ? 1e-6 : 1e-14;
  const std::size_t width = b.size();
  BlockSolution solution;
  Block q = std::move(b), d, w;  // the residuals' basis; the search directions; P Q, and then A D
  for (std::size_t j = 0; j < width; ++j) {
    solution.x.push_back(space.clone({}, precision));
    for (Block* block : {&d, &w}) block->push_back(space.make(precision));
  }
  if (!is_symmetric(matrix, preconditioner)) return solution;
  Matrix xi;
  std::optional<Matrix> inverse_rho;
  double least = std::numeric_limits<double>::infinity();
  for (Index least_at = 0; solution.steps < max_steps; ++solution.steps) {
    const std::optional<Root> t = gram_root(algebra.gram(q), rounding);
    if (!t) break;
    xi = inverse_rho ? t->factor * xi : t->factor;
    const double worst = largest_column_norm2(xi);
    if (worst < least / 4) std::tie(least, least_at) = std::pair(worst, solution.steps);
    solution.converged = worst <= 1;
    if (solution.converged || solution.steps - least_at > std::max<Index>(50, least_at)) break;
    algebra.set(w, q, t->inverse);
    std::swap(q, w);

    if (preconditioner != nullptr) {
      preconditioner->apply_block(q, w);
    } else {
      Pass copy;
      for (std::size_t j = 0; j < width; ++j) copy.set(w[j], q[j]);
      space.run(copy);
    }
    const Matrix rho = algebra.symmetric_product(q, w);
    if (inverse_rho) algebra.add(w, d, *inverse_rho * transposed(t->factor) * rho);
    std::swap(d, w);
    inverse_rho = inverted(rho);

    matrix.apply_block(d, w);
    const std::optional<Matrix> inverse_mu = inverted(algebra.symmetric_product(d, w));
    if (!inverse_rho || !inverse_mu) break;
    const Matrix alpha = *inverse_mu * rho;
    algebra.add(solution.x, d, alpha * xi);
    algebra.add(q, w, -alpha);
  }
  return solution;
}

}  // namespace aureole
