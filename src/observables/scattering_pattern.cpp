#include "observables/scattering_pattern.hpp"

#include "observables/stokes.hpp"

namespace aureole {
namespace {

constexpr Index mueller_elements = 16;

/// With their negatives they are equally spaced round a circle.
std::vector<double> pattern_angles(int count) {
  std::vector<double> angles(count);
  for (int i = 0; i < count; ++i) angles[i] = (i + 0.5) * pi / count;
  return angles;
}

/// A direction, and the unit vectors along which its polar angle and its azimuth grow.
struct SphericalBasis {
  SphericalBasis(double theta, double phi) {
    const Complex polar = cis(theta), around = cis(phi);
    const Vec3 outwards{around.real(), around.imag(), 0}, up{0, 0, 1};
    direction = polar.imag() * outwards + polar.real() * up;
    v = polar.real() * outwards - polar.imag() * up;
    h = cross(up, outwards);
  }
  Vec3 components(const Vec3& u) const { return {dot(u, v), dot(u, h), dot(u, direction)}; }

  Vec3 direction, v, h;
};

}  // namespace

ScatteringPatterns::ScatteringPatterns(int top, const HostKernels& kernels)
    : PolarTable(top, pattern_angles(2 * top + 1), kernels), turns_(2 * harmonics() + 1, 2 * top + 1) {
  for (Index j = 0; j < turns_.rows; ++j) {
    for (int m = -top; m <= top; ++m) turns_(j, m + top) = cis(2 * pi * double(m * j) / double(turns_.rows));
  }
}

void ScatteringPatterns::add_samples(const BeamSeries& series, double weight,
                                     std::vector<MuellerMatrix>& samples) const {
  const Index pitch = terms_[0].columns, width = 4 * pitch;
  Matrix by_order(turns_.columns, width), fields(turns_.rows, width);  // each row by part, then angle
  std::vector<Complex> factors(top_ + 1);
  for (int m = -top_; m <= top_; ++m) {
    const int first = lowest_degree(m);
    for (int part = 0; part < 4; ++part) {
      for (int l = first; l <= top_; ++l) factors[l] = series[part][harmonic_number(l, m)];
      kernels_.matrix_product({1, pitch, top_ + 1 - first, &factors[first], 0, 1, terms(part % 2, m) + first * pitch,
                               pitch, &by_order(m + top_, part * pitch), 0});
    }
  }
  kernels_.matrix_product({turns_.rows, width, turns_.columns, turns_.values.data(), turns_.columns, 1,
                           by_order.values.data(), width, fields.values.data(), width});

  samples.resize(turns_.rows * angles_);
  for (Index j = 0; j < turns_.rows; ++j) {
    const double c = turns_(j, top_ + 1).real(), s = turns_(j, top_ + 1).imag();
    for (Index i = 0; i < angles_; ++i) {
      // F_theta +- i F_phi, for light along the scattering plane and across it.
      const auto at = [&](int part) { return fields(j, part * pitch + i); };
      const Complex along_plus = c * at(2) + s * at(0), along_minus = c * at(3) + s * at(1);
      const Complex across_plus = c * at(0) - s * at(2), across_minus = c * at(1) - s * at(3);
      const JonesMatrix twice{along_plus + along_minus, across_plus + across_minus,
                              imaginary_unit * (along_minus - along_plus),
                              imaginary_unit * (across_minus - across_plus)};
      add_scaled(samples[j * angles_ + i], weight / 4, mueller_of(twice));
    }
  }
}

Matrix ScatteringPatterns::pattern_of(std::span<const MuellerMatrix> samples) const {
  Matrix fourier(harmonics() + 1, turns_.rows), values(turns_.rows, angles_ * mueller_elements);
  for (Index q = 0; q < fourier.rows; ++q) {
    for (Index j = 0; j < fourier.columns; ++j)
      fourier(q, j) = std::conj(turns_(q * j % turns_.rows, top_ + 1)) / double(turns_.rows);
  }
  for (Index i = 0; i < std::ssize(samples); ++i) std::ranges::copy(samples[i], &values.values[i * mueller_elements]);
  Matrix pattern(fourier.rows, values.columns);
  kernels_.matrix_product({pattern.rows, pattern.columns, fourier.columns, fourier.values.data(), fourier.columns, 1,
                           values.values.data(), values.columns, pattern.values.data(), pattern.columns});
  return pattern;
}

/// A negative angle is a positive one in the opposite plane, where harmonic q has the factor (-1)^q.
Matrix ScatteringPatterns::interpolation(std::span<const double> angles, int parity) const {
  const auto dirichlet = [count = double(angles_)](double distance) {
    const double near = std::remainder(distance, 2 * pi);
    return (near == 0 ? 2 * count - 1 : std::sin((count - 0.5) * near) / std::sin(near / 2)) / (2 * count);
  };
  const std::vector<double> sampled = pattern_angles(int(angles_));
  Matrix weights(std::ssize(angles), angles_);
  for (Index row = 0; row < weights.rows; ++row) {
    for (Index i = 0; i < angles_; ++i)
      weights(row, i) = dirichlet(angles[row] - sampled[i]) + parity * dirichlet(angles[row] + sampled[i]);
  }
  return weights;
}

std::vector<MuellerMatrix> ScatteringPatterns::phase_matrices(const Matrix& pattern, double incident, double scattered,
                                                              std::span<const double> azimuths) const {
  // Each direction's angles about the beam, and the turn from its scattering plane to the vertical one.
  const Index count = std::ssize(azimuths);
  const SphericalBasis beam(incident, 0);
  std::vector<double> thetas(count), phis(count), twists(count);
  for (Index i = 0; i < count; ++i) {
    const SphericalBasis out(scattered, azimuths[i]);
    const Vec3 n = beam.components(out.direction);
    thetas[i] = std::atan2(std::hypot(n.x, n.y), n.z);
    phis[i] = std::atan2(n.y, n.x);
    const Vec3 v = SphericalBasis(thetas[i], phis[i]).components(beam.components(out.v));
    twists[i] = std::atan2(v.y, v.x);
  }

  const std::array weights{interpolation(thetas, 1), interpolation(thetas, -1)};
  std::vector<MuellerMatrix> matrices(count);
  Matrix harmonic(count, mueller_elements);
  for (Index q = 0; q < pattern.rows; ++q) {
    kernels_.matrix_product({count, mueller_elements, angles_, weights[q % 2].values.data(), angles_, 1, &pattern(q, 0),
                             mueller_elements, harmonic.values.data(), mueller_elements});
    for (Index i = 0; i < count; ++i) {
      const Complex turn = (q == 0 ? 1.0 : 2.0) * cis(double(q) * phis[i]);  // which counts -q too
      for (Index element = 0; element < mueller_elements; ++element)
        matrices[i][element] += turn.real() * harmonic(i, element).real() - turn.imag() * harmonic(i, element).imag();
    }
  }
  for (Index i = 0; i < count; ++i)
    matrices[i] = chained(stokes_rotation(twists[i]), matrices[i], stokes_rotation(phis[i]));
  return matrices;
}

}  // namespace aureole
