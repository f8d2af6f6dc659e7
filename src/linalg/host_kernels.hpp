// The inner loops of the host space, compiled once per instruction set.
#pragma once

#include "core/types.hpp"

namespace aureole {

/// C (+)= A B, all row-major except that A may have any strides.
struct MatrixProduct {
  Index rows, columns, inner;
  const Complex* a;
  Index a_row_step, a_inner_step;
  const Complex* b;
  Index b_row_step;
  Complex* c;
  Index c_row_step;
  bool accumulate = false;
};

struct HostKernels {
  /// Counts of complex numbers are multiples of this.
  static constexpr Index granule = 8;
  static constexpr int most_terms = 6;

  struct Source {
    Complex factor;
    const void* data;
    bool conjugated;
  };
  struct Loops {
    void (*combine)(Index count, const Source* sources, int terms, void* target);
    Complex (*dot)(Index count, const void* x, const void* y, bool conjugated);
    /// From the other precision.
    void (*convert)(Index count, const void* source, void* target);
    /// y = addend + factor * block * x, for this many voxels.
    void (*multiply)(Index voxels, const Sym3& block, const void* x, void* y, double factor, const void* addend);
  };

  Loops single, full;
  void (*matrix_product)(const MatrixProduct&);

  const Loops& in(Precision precision) const { return precision == Precision::single ? single : full; }

  static const HostKernels& baseline();
  static const HostKernels& avx2();
  static const HostKernels& avx512();
};

}  // namespace aureole
