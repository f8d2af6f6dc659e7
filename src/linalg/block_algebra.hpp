#pragma once

#include "linalg/host_space.hpp"

namespace aureole {

/// Products of blocks, on one back end.
class BlockAlgebra {
 public:
  static constexpr Index max_columns = 16;

  explicit BlockAlgebra(const Context& context) : context_(context) {}
  virtual ~BlockAlgebra() = default;

  /// X^T Y over all ranks, where that is known to be symmetric.
  Matrix symmetric_product(const Block& x, const Block& y) const { return product(x, y, false); }
  /// X^H X over all ranks.
  Matrix gram(const Block& x) const { return product(x, x, true); }
  /// U^T V over this rank's voxels, for any numbers of columns.
  virtual Matrix overlaps(std::span<const Vector> u, std::span<const Vector> v) const = 0;

  /// Y = X factors, and Y += X factors, for distinct blocks.
  void set(Block& y, const Block& x, const Matrix& factors) const { mix(y, x, factors, false); }
  void add(Block& y, const Block& x, const Matrix& factors) const { mix(y, x, factors, true); }

 protected:
  const Context& context() const { return context_; }

 private:
  Matrix product(const Block& x, const Block& y, bool conjugated) const;
  /// Over this rank's voxels. Only the lower triangle is read.
  virtual Matrix local_product(const Block& x, const Block& y, bool conjugated) const = 0;
  virtual void mix(Block& y, const Block& x, const Matrix& factors, bool accumulate) const = 0;

  Context context_;
};

/// In main memory. It goes strip by strip, so that each vector is read from memory once.
class HostBlockAlgebra final : public BlockAlgebra {
 public:
  HostBlockAlgebra(const Context& context, const Voxels& voxels, const HostKernels& kernels)
      : BlockAlgebra(context), size_(round_up(3 * voxels.count, HostKernels::granule)), kernels_(kernels) {}

  Matrix overlaps(std::span<const Vector> u, std::span<const Vector> v) const override;

 private:
  Matrix local_product(const Block& x, const Block& y, bool conjugated) const override;
  void mix(Block& y, const Block& x, const Matrix& factors, bool accumulate) const override;

  Index size_;
  const HostKernels& kernels_;
};

/// U^T V for any numbers of columns, each `size` long, a multiple of the kernels' granule.
Matrix transposed_product(HostKernels::Columns u, HostKernels::Columns v, Index size, Precision precision,
                          const HostKernels& kernels, Threads& threads);

/// U^H U for any number of columns in full precision, each `size` long, a multiple of the kernels' granule.
Matrix gram_matrix(HostKernels::Columns columns, Index size, const HostKernels& kernels, Threads& threads);

}  // namespace aureole
