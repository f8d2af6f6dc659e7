// The sizes of a device's arrays, which the estimate of its memory needs too.
#pragma once

#include "matvec/line_plan.hpp"

namespace aureole {

inline constexpr int largest_gpu_radix = 20;

/// Bytes of planes that are transformed along z together: half of the least that a device must allow in one buffer.
inline constexpr Index plane_batch_bytes = 1 << 29;

/// The most elements of the lines that clFFT gets at once, in each branch.
inline constexpr Index library_batch_elements = 1 << 21;

/// Along y and z the kernels wait for memory, and small butterflies let more work-items do so at once. Along x they are
/// bound by local memory, so every stage counts. `bench_product` refits the costs. Primes above 7 would make the
/// general kernels half as slow again to compile.
inline StageCosts gpu_stage_costs(bool convolves) {
  return convolves ? StageCosts{largest_gpu_radix, 16, 20, 100, 7} : StageCosts{largest_gpu_radix, 8, 3, 100, 7};
}

inline Int3 device_lengths(const Int3& least) { return choose_lengths(least, gpu_stage_costs(true), 1); }

/// The work arrays of a product. A row has the three components of a line along x, and fills whole memory transactions.
struct ProductLayout {
  ProductLayout(const Int3& box, Index layers, const Int3& lengths, Precision precision, Index branches = 4)
      : row(round_up(3 * box.x, 128 / complex_bytes(precision))),
        row_bytes(row * complex_bytes(precision)),
        branch_bytes(lengths.y * layers * row_bytes),
        batch(ceil_div(lengths.y, ceil_div(lengths.y * branches * lengths.z * row_bytes, plane_batch_bytes))),
        batch_bytes(batch * branches * lengths.z * row_bytes) {}

  Index row, row_bytes;
  Index branch_bytes;  ///< Of each of the two branches of y.
  Index batch;         ///< The planes of ky that are transformed along z together,
  Index batch_bytes;   ///< with so many branches of y and z in all.
};

}  // namespace aureole
