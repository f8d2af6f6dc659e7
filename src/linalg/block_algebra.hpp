#pragma once

#include "linalg/host_space.hpp"

namespace aureole {

/// Products of blocks in main memory. They go strip by strip, so that each vector is read from memory once.
class BlockAlgebra {
 public:
  BlockAlgebra(const Context& context, const Voxels& voxels, const HostKernels& kernels)
      : context_(context), size_(round_up(3 * voxels.count, HostKernels::granule)), kernels_(kernels) {}

  /// X^T Y over all ranks, where that is known to be symmetric.
  Matrix symmetric_product(const Block& x, const Block& y) const { return product(x, y, false); }
  /// X^H X over all ranks.
  Matrix gram(const Block& x) const { return product(x, x, true); }

  /// Y = X factors, and Y += X factors, for distinct blocks.
  void set(Block& y, const Block& x, const Matrix& factors) const { mix(y, x, factors, false); }
  void add(Block& y, const Block& x, const Matrix& factors) const { mix(y, x, factors, true); }

 private:
  Matrix product(const Block& x, const Block& y, bool conjugated) const;
  void mix(Block& y, const Block& x, const Matrix& factors, bool accumulate) const;

  Context context_;
  Index size_;
  const HostKernels& kernels_;
};

/// U^H U for any number of columns in full precision, each `size` long, a multiple of the kernels' granule.
Matrix gram_matrix(HostKernels::Columns columns, Index size, const HostKernels& kernels, Threads& threads);

}  // namespace aureole
