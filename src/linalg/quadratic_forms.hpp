// The numbers b^T H b for very many vectors b, from few products with the real symmetric matrix H.
//
// Block by block, an orthonormal Q takes the strongest part out of what is left of the vectors, r = Q c + r', as in
// Martinsson & Voronin, SIAM J. Sci. Comput. 38, S485 (2016). By symmetry
//
//   r^T H r = c^T (H Q)^T (r + r') + r'^T H r',
//
// so what is still unknown is of second order in r', and an error in H Q counts only as |c| |r|.
#pragma once

#include <random>

#include "linalg/real_columns.hpp"

namespace aureole {

class QuadraticForms {
 public:
  /// The columns of a block.
  static constexpr Index width = 16;
  /// Vectors by their parts in classes, which H does not couple.
  using Parts = std::vector<RealColumns>;

  /// The vectors have at most unit length. Each form is wanted with its offset added, and relative to that sum.
  QuadraticForms(Parts vectors, std::vector<double> offsets, const ColumnAlgebra& algebra);

  /// Finds the next block Q.
  const Parts& next_block();
  /// The relative error that the forms get at most from an error of unit length in its H Q. This and error() are root
  /// mean squares over the vectors. It is infinite for the first block, as no form is known yet.
  double sensitivity() const;
  /// Takes H Q.
  void add(Parts products);

  /// With the rest of each, which is estimated as if it went on growing with the squared length that is taken out.
  std::vector<double> values() const;
  /// The size of those rests or, if that is less, of the change in the values over the last third of the blocks.
  double error() const;

 private:
  /// For each vector: the form so far, and the squared length that is left.
  struct Progress {
    std::vector<double> forms, left;
  };
  std::vector<double> lengths_left() const;
  static std::size_t earlier(std::size_t blocks) { return 2 * blocks / 3; }
  double value_after(std::size_t blocks, Index i) const;
  double relative_mean(const std::function<double(Index)>& error) const;

  ColumnAlgebra algebra_;
  Parts vectors_;  // what is left of them
  Parts block_, coefficients_;
  std::vector<Progress> history_;  // before each block, and now
  std::mt19937_64 generator_;      // NOLINT(cert-msc51-cpp): every run and rank must draw the same
};

}  // namespace aureole
