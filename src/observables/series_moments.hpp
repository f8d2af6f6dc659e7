#pragma once

#include "observables/beam_harmonics.hpp"

namespace aureole {

/// What the light exchanges with a particle, as cross sections times k^2. Vectors are along the frame's X, Y and beam.
struct SeriesMoments {
  double scattering = 0;
  Vec3 recoil;  ///< Csca times the asymmetry vector.
  Vec3 torque;  ///< 8 pi k times that about the origin.
};

/// For a plane wave with these parts of X and Y, from the series of its far field up to the degree `top`.
SeriesMoments series_moments(const BeamSeries& series, int top, Complex x, Complex y);

}  // namespace aureole
