// The transform of one line, shared by the CPU and the GPU: X_l = sum of x_j exp(-2 pi i (l + 1/4) j / M).
//
// These M frequencies and their negatives are the 2 M half-step frequencies of the line padded to 2 M. The negative
// ones are the same transform of the line reversed, so one table of the tensor serves all eight branches of a box, and
// no zero is stored or transformed. Each stage multiplies by twiddles, takes a butterfly across the parts of a block,
// and leaves each part as a smaller transform with another twist. The spectrum stays in that scrambled order.
#pragma once

#include <vector>

#include "core/types.hpp"

namespace aureole {

struct LineStage {
  int radix;
  Index blocks, span;             ///< blocks * radix * span = M.
  std::vector<Complex> twiddles;  ///< radix - 1 for each block, for parts 1 and up.
};

/// What a back end's stages cost, in instructions per element.
struct StageCosts {
  int largest_radix;
  int radix_in_registers;  ///< Larger butterflies spill.
  double per_stage;        ///< Loads, stores and barriers.
  double per_element;      ///< The work on each element outside the stages.
  int largest_prime = 13;  ///< Of a length.
};

/// The 1/4 above. A cyclic line takes its twist from the Bloch vector instead.
inline constexpr double usual_twist = 0.25;

/// For the length that is the product of the radices.
std::vector<LineStage> line_stages(const std::vector<int>& radices, double twist = usual_twist);

/// The number l of the frequency at each place of a spectrum: its digits in reverse order.
std::vector<Index> frequency_order(const std::vector<LineStage>& stages);

/// The cheapest stages for a length that choose_lengths gave.
std::vector<LineStage> plan_line(Index length, const StageCosts& costs, double twist = usual_twist);

/// The cheapest lengths for the three axes that are at least those given. Work on z comes in multiples of `z_group`.
Int3 choose_lengths(const Int3& least, const StageCosts& costs, Index z_group);

/// How many planes of ky should fill their groups of z together, where a box is too thin to do so with one.
Index planes_in_sheet(const Int3& least, const StageCosts& costs, Index z_group);

/// The first length from `least` on with no prime factor above 7.
Index smooth_length(Index least);
inline Int3 smooth_lengths(const Int3& least) {
  return {smooth_length(least.x), smooth_length(least.y), smooth_length(least.z)};
}

}  // namespace aureole
