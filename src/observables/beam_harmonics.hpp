// The far fields of one orientation as series about the beam's axis. In the frame (e_x, e_y, direction),
//
//   F_theta +- i F_phi = the sum over l and m of c_lm sqrt((2l + 1) / 4 pi) d^l_(m,-+1)(theta) exp(i m phi).
//
// A mean over turns about the beam is then a sum over m, by Parseval's theorem, and needs no direction of its own.
#pragma once

#include <optional>

#include "linalg/host_kernels.hpp"
#include "linalg/matrix.hpp"
#include "observables/scattering_matrix.hpp"
#include "physics/wigner.hpp"

namespace aureole {

/// By harmonic_number. The two signs for the Y polarization, and then for X.
using BeamSeries = std::array<std::vector<Complex>, 4>;

/// From each polarization's coefficients of SphericalWaves' harmonics in the particle's frame. `tilt` keeps what the
/// next frame can use, if its beam has the same polar angle.
BeamSeries beam_series(int top, const Frame& frame, std::span<const Complex> y, std::span<const Complex> x,
                       std::optional<HarmonicTilt>& tilt);

/// The terms of the series at some polar angles.
class PolarTable {
 public:
  /// The angles are in radians.
  PolarTable(int top, std::span<const double> angles, const HostKernels& kernels);

  /// At each angle, the mean over `turns` equally spaced scattering planes, one of which is at this azimuth.
  std::vector<MuellerMatrix> mueller(const BeamSeries& series, Index turns, double azimuth) const;

 protected:
  /// Rows of angles, one for each l.
  const Complex* terms(int sign, int m) const { return &terms_[sign](Index{m + top_} * (top_ + 1), 0); }
  int lowest_degree(int m) const { return std::max(1, std::abs(m)); }

  int top_;
  Index angles_;
  const HostKernels& kernels_;
  std::array<Matrix, 2> terms_;
};

/// Integrals over all directions, by a rule that is exact for the series.
class BeamQuadrature : private PolarTable {
 public:
  BeamQuadrature(int top, const HostKernels& kernels);

  /// Where series() needs the far fields.
  std::vector<Vec3> directions(const Frame& frame) const;
  BeamSeries series(const Frame& frame, std::span<const CVec3> y, std::span<const CVec3> x) const;
  /// Of |F|^2, and of that times cos theta, for unpolarized light.
  std::pair<double, double> integrals(const BeamSeries& series) const;

 private:
  struct Rings {
    explicit Rings(int count);
    std::vector<double> angles, weights;
  };
  BeamQuadrature(int top, Rings rings, const HostKernels& kernels);

  Rings rings_;
  Matrix fourier_;  // exp(-i m phi) over the number of azimuths, by m and then phi
};

}  // namespace aureole
