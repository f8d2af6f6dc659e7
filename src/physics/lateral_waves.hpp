// A sum over a periodic target's images, as one over lateral wavevectors Q by Poisson's formula:
//
//   sum over R of f(r - R) exp(i bloch . R) = sum over Q of weight F(Q) exp(i Q . r),
//
// where F is the transform of f over x and y. With two periods Q is discrete. With one, its part across the period is
// integrated over, on a path that passes below the branch points and guided modes on the positive real axis.
#pragma once

#include "physics/periodic_cell.hpp"

namespace aureole {

struct LateralWavevector {
  Complex x, y;
  Complex squared() const { return x * x + y * y; }
};

/// In rows that share their component along one axis, so that sums over them separate.
struct LateralWaves {
  struct Wave {
    Complex across, weight;
  };
  struct Row {
    double along;
    std::vector<Wave> waves;
  };
  int axis = 0;  ///< The one that rows share.
  std::vector<Row> rows;

  LateralWavevector wavevector(const Row& row, const Wave& wave) const {
    return axis == 0 ? LateralWavevector{row.along, wave.across} : LateralWavevector{wave.across, row.along};
  }
};

/// What is known of F, and where the sum is wanted.
struct WaveBounds {
  Vec3 cutoff;         ///< F ends at these components along x and y. A wave on that edge counts half.
  double singular_to;  ///< F has no singularity near the real axis beyond this |Q|.
  Vec3 extent;         ///< The longest offsets along x and y, and the longest path along z.
};

LateralWaves lateral_waves(const PeriodicCell& cell, const WaveBounds& bounds);

/// Whether a component lies on such an edge, but for rounding.
inline bool is_on_edge(Complex component, double cutoff) {
  return component.imag() == 0 && std::abs(std::abs(component.real()) - cutoff) < 1e-6 * cutoff;
}

}  // namespace aureole
