// The field of many plane waves on a square of pixels.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/instruction_set.hpp"
#include "parallel/threads.hpp"

namespace aureole {

/// The x and y parts of a field behind a lens.
struct Jones {
  Complex x, y;
};

/// Waves with the wavevectors (q turn, kz), and their fields at the origin.
struct PupilRing {
  double q, kz;
  std::vector<Complex> turns;
  std::vector<Jones> fields;
};

/// Is given a row's number and its values along x. Threads call it for different rows at once.
using RowSink = std::function<void(Index, std::span<const Jones>)>;

/// The sum at the height z, on pixels that are centred on the axis. Its error is about 1e-5 of the largest value.
///
/// Each wave is spread over a regular grid of wavevectors, which is transformed and then corrected for the window:
/// Barnett, Magland & af Klinteberg, SIAM J. Sci. Comput. 41, C479 (2019). Nothing wraps round, and the size of a pixel
/// is free.
void pixel_sums(std::span<const PupilRing> rings, double z, Index pixels, double pixel, Threads& threads,
                const RowSink& take);

/// The transpose: for each wave of the rings, adds to its fields the sum over the pixels of their factors, which go by
/// rows, times its phase there.
void add_transposed_pixel_sums(std::span<PupilRing> rings, double z, Index pixels, double pixel,
                               std::span<const Jones> factors, InstructionSet instruction_set, Threads& threads);

}  // namespace aureole
