// Large real matrices in single precision, on the host.
#pragma once

#include <functional>
#include <vector>

#include "linalg/host_kernels.hpp"
#include "parallel/threads.hpp"

namespace aureole {

/// Its columns start as zeros. The kernels take two neighbours in a column for one complex number.
class RealColumns {
 public:
  RealColumns(Index length, Index count)
      : length_(length), count_(count), pairs_(round_up(ceil_div(length, 2), HostKernels::granule)) {
    values_.resize(2 * pairs_ * count);
  }

  Index length() const { return length_; }
  Index count() const { return count_; }
  Index pairs() const { return pairs_; }  ///< With the padding.
  float* operator[](Index column) { return values_.data() + 2 * pairs_ * column; }
  const float* operator[](Index column) const { return values_.data() + 2 * pairs_ * column; }

 private:
  Index length_, count_, pairs_;
  std::vector<float> values_;
};

/// Results do not depend on the number of threads.
struct ColumnAlgebra {
  const HostKernels& kernels;
  Threads& threads;

  /// X^T Y, for a narrow Y.
  RealColumns inner_products(const RealColumns& x, const RealColumns& y) const;
  /// Adds the sum over i of x[i] factor(i, j) to each y[j].
  void add_mixtures(RealColumns& y, const RealColumns& x, const std::function<double(Index, Index)>& factor) const;
  double norm2(const RealColumns& x, Index column) const;
  /// A column that the others hold, but for rounding, becomes zero.
  void orthonormalise(RealColumns& x) const;
};

}  // namespace aureole
