// Sums of plane waves that come in rings: those of a ring differ in their lateral direction alone.
#pragma once

#include "linalg/host_kernels.hpp"
#include "linalg/matrix.hpp"
#include "observables/near_point.hpp"
#include "parallel/threads.hpp"

namespace aureole {

/// Points grouped by x and y, so that a wave's phase is computed once for each distinct coordinate.
struct Columns {
  /// Of those points that have these numbers, raised by `depth`.
  Columns(std::span<const Vec3> points, const std::vector<Index>& numbers, double depth);

  struct Member {
    Index number, z;
  };
  struct Column {
    Index x, y;
    std::vector<Member> members;
  };
  std::array<std::vector<double>, 3> levels;  // ascending; z is from the surface
  std::vector<Column> all;
  double widest = 0, highest = 0;
};

/// The wavevectors (q turn, kz).
struct WaveRing {
  double q = 0;
  Complex kz;
  std::vector<Complex> turns;

  std::vector<double> along(int axis) const;
};

/// exp(i K . r) for the waves of one ring.
struct RingPhases {
  RingPhases() = default;
  RingPhases(const Columns& columns, const WaveRing& ring);

  std::array<Matrix, 2> by_axis;  ///< By level of x or y, then wave.
  std::vector<Complex> normal;    ///< By level of z.
};

struct RingField {
  static constexpr Index width = 8;
  WaveRing ring;
  Matrix waves;  ///< E and H at the origin, in a row of `width` for each wave.
};

struct RingSeries {
  Index count, max_waves;
  double largest_q;
  std::function<RingField(Index)> make;  ///< Threads call it at the same time.
};

inline constexpr double largest_wave_table = 256 << 20;  ///< In bytes.

/// Adds all the waves to fields[number], for each member of the columns.
void add_rings(const RingSeries& rings, const Columns& targets, std::span<NearField> fields, const HostKernels& kernels,
               Threads& threads);

}  // namespace aureole
