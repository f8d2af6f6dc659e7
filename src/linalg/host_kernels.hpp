// The inner loops of the host space, compiled once per instruction set.
#pragma once

#include <span>

#include "shapes/voxels.hpp"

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
  static constexpr int max_terms = 6;

  struct Source {
    Complex factor;
    const void* data;
    bool conjugated;
  };
  template <class T>
  struct MaterialTensor {
    std::array<std::complex<T>, 6> elements;  ///< xx, xy, yy, xz, yz, zz: the top two of each column are neighbours.
    bool is_scalar;
  };
  using Columns = std::span<const void* const>;
  struct Loops {
    void (*combine)(Index count, const Source* sources, int terms, void* target);
    Complex (*dot)(Index count, const void* x, const void* y, bool conjugated);
    /// From the other precision.
    void (*convert)(Index count, const void* source, void* target);
    /// y = addend + factor * block * x on these runs, with a MaterialTensor for each material.
    void (*multiply)(std::span<const Run> runs, const void* blocks, const void* x, void* y, double factor,
                     const void* addend);
    /// Adds left[i] . right[j], over a part of their elements, to sums[i * right.size() + j]. With `lower` it may
    /// leave out those with j > i.
    void (*dots)(Range part, Columns left, Columns right, bool conjugated, bool lower, Complex* sums);
    /// targets[j] (+)= the sum of sources[i] * factors[i * targets.size() + j]. No target is a source.
    void (*mix)(Range part, Columns sources, const Complex* factors, std::span<void* const> targets, bool accumulate);
  };

  Loops fp32, fp64;
  void (*matrix_product)(const MatrixProduct&);

  const Loops& in(Precision precision) const { return precision == Precision::fp32 ? fp32 : fp64; }

  static const HostKernels& baseline();
  static const HostKernels& avx2();
  static const HostKernels& avx512();
};

}  // namespace aureole
