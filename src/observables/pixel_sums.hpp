// The field of many plane waves on a square of pixels.
#pragma once

#include <span>
#include <vector>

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

/// The sum at the height z, by row and then by x, on pixels that are centred on the axis. Its error is about 1e-5 of
/// the largest value, or rounding for a single wave.
///
/// Each wave is spread over a regular grid of wavevectors, which is transformed and then corrected for the window:
/// Barnett, Magland & af Klinteberg, SIAM J. Sci. Comput. 41, C479 (2019). Nothing wraps round, and the size of a pixel
/// is free.
std::vector<Jones> pixel_sums(std::span<const PupilRing> rings, double z, Index pixels, double pixel, Threads& threads);

}  // namespace aureole
