// The Mueller matrix in all directions about a beam, in few numbers. For far fields of the degree l it has harmonics up
// to 2l + 2 in the azimuth, each of which is a series of cosines or of sines up to 2l in the scattering angle.
#pragma once

#include "observables/beam_harmonics.hpp"

namespace aureole {

/// A pattern is a Matrix with a row for each harmonic from 0, and columns by sampled angle and then element.
class ScatteringPatterns : private PolarTable {
 public:
  ScatteringPatterns(int top, const HostKernels& kernels);

  int harmonics() const { return 2 * top_ + 2; }

  /// Adds weighted Mueller matrices to `samples`, which start empty.
  void add_samples(const BeamSeries& series, double weight, std::vector<MuellerMatrix>& samples) const;
  Matrix pattern_of(std::span<const MuellerMatrix> samples) const;

  /// The phase matrices in the bases of stokes.hpp, with v along the zenith angle and h along the azimuth. The beam has
  /// the zenith angle `incident` and no azimuth; the light leaves with the zenith angle `scattered` and each of the
  /// azimuths. In radians.
  std::vector<MuellerMatrix> phase_matrices(const Matrix& pattern, double incident, double scattered,
                                            std::span<const double> azimuths) const;

 private:
  /// The weights of the sampled angles in an even or an odd harmonic, with a row for each of these angles.
  Matrix interpolation(std::span<const double> angles, int parity) const;

  Matrix turns_;  // exp(i m phi), by sampled azimuth and then m from -top
};

}  // namespace aureole
