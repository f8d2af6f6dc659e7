#include "observables/beam_harmonics.hpp"

#include "physics/gauss_rule.hpp"

namespace aureole {
namespace {

/// exp(i m angle), for m from -top to top.
std::vector<Complex> turns_by(double angle, int top) {
  std::vector<Complex> turns(2 * top + 1);
  for (int m = 0; m <= top; ++m) turns[top - m] = std::conj(turns[top + m] = cis(m * angle));
  return turns;
}

}  // namespace

BeamSeries beam_series(int top, const Frame& frame, std::span<const Complex> y, std::span<const Complex> x,
                       std::optional<HarmonicTilt>& tilt) {
  // The frame is the particle's, turned by the Euler angles phi, theta and psi.
  const Vec3& a = frame.direction;
  const double theta = std::atan2(std::hypot(a.x, a.y), a.z), phi = std::atan2(a.y, a.x);
  const Vec3 across{-std::sin(phi), std::cos(phi), 0};
  const double psi = std::atan2(dot(frame.e_x, across), dot(frame.e_y, across));
  if (!tilt || std::abs(tilt->angle() - theta) > 1e-14) tilt.emplace(top, theta);
  const std::vector<Complex> before = turns_by(phi, top), after = turns_by(psi, top);

  BeamSeries series;
  std::vector<Complex> own(square(top + 1));
  for (int part = 0; part < 4; ++part) {
    const std::span<const Complex> modes = part < 2 ? y : x;
    // Of the real harmonic of this l and m: i times the magnetic coefficient +- i the electric one.
    const auto helical = [&, sign = part % 2 == 0 ? 1.0 : -1.0](int l, int m) {
      const Index electric = 2 * (harmonic_number(l, m) - 1);
      return imaginary_unit * modes[electric + 1] - sign * modes[electric];
    };
    for (int l = 1; l <= top; ++l) {
      own[harmonic_number(l, 0)] = helical(l, 0);
      for (int m = 1; m <= l; ++m) {
        const Complex cosine = helical(l, m) / std::numbers::sqrt2,
                      sine = imaginary_unit * helical(l, -m) / std::numbers::sqrt2;
        own[harmonic_number(l, m)] = before[top + m] * (cosine - sine);
        own[harmonic_number(l, -m)] = (m % 2 == 0 ? 1.0 : -1.0) * before[top - m] * (cosine + sine);
      }
    }
    series[part] = (*tilt)(own);
    for (int l = 1; l <= top; ++l) {
      for (int m = -l; m <= l; ++m) series[part][harmonic_number(l, m)] *= after[top + m];
    }
  }
  return series;
}

PolarTable::PolarTable(int top, std::span<const double> angles, const HostKernels& kernels)
    : top_(top), angles_(std::ssize(angles)), kernels_(kernels) {
  std::vector<double> d(top + 1);
  for (const int sign : {0, 1}) {
    terms_[sign] = Matrix(Index{2 * top + 1} * (top + 1), round_up(angles_, HostKernels::granule));
    for (int m = -top; m <= top; ++m) {
      for (Index i = 0; i < angles_; ++i) {
        wigner_d(m, 2 * sign - 1, angles[i], d);
        for (int l = lowest_degree(m); l <= top; ++l)
          terms_[sign](Index{m + top} * (top + 1) + l, i) = std::sqrt((2 * l + 1) / (4 * pi)) * d[l];
      }
    }
  }
}

std::vector<MuellerMatrix> PolarTable::mueller(const BeamSeries& series, Index turns, double azimuth) const {
  // The light along and across a plane is a mixture of the two circular ones, X +- i Y, with factors exp(-+i phi).
  // So term m of the answer to each goes to the amplitudes' term m -+ 1. Terms that the planes cannot tell apart add
  // up.
  const Index pitch = terms_[0].columns, kept = std::min<Index>(turns, 2 * top_ + 3);
  const std::vector<Complex> phases = turns_by(azimuth, top_ + 1);
  Matrix sums(4 * kept, pitch);  // by term, then sign, then the light's hand
  std::vector<Complex> factors(top_ + 1);
  for (int m = -top_; m <= top_; ++m) {
    const int first = lowest_degree(m);
    for (int part = 0; part < 4; ++part) {
      const int sign = part / 2, hand = part % 2 == 0 ? 1 : -1, term = m - hand + top_ + 1;
      for (int l = first; l <= top_; ++l) {
        const Index n = harmonic_number(l, m);
        factors[l] = phases[term] * (series[2 + sign][n] + Complex(0, hand) * series[sign][n]);
      }
      kernels_.matrix_product({1, pitch, top_ + 1 - first, &factors[first], 0, 1, terms(sign, m) + first * pitch, pitch,
                               &sums(4 * (term % kept) + part, 0), 0, true});
    }
  }
  std::vector<MuellerMatrix> means(angles_);
  for (Index term = 0; term < kept; ++term) {
    for (Index i = 0; i < angles_; ++i) {
      const auto at = [&](int part) { return sums(4 * term + part, i); };
      // Twice F_theta +- i F_phi for light along the plane, and that over i for light across it.
      const Complex along_plus = at(0) + at(1), along_minus = at(2) + at(3);
      const Complex across_plus = at(0) - at(1), across_minus = at(2) - at(3);
      const AmplitudeMatrix s{across_minus - across_plus, along_plus + along_minus,
                              imaginary_unit * (across_plus + across_minus),
                              imaginary_unit * (along_plus - along_minus)};
      const MuellerMatrix matrix = mueller_matrix(s, 1.0 / 16);
      for (int element = 0; element < 16; ++element) means[i][element] += matrix[element];
    }
  }
  return means;
}

BeamQuadrature::Rings::Rings(int count) {
  for (const auto [half_cosine, weight] : gauss_rule(count)) {
    angles.push_back(std::acos(2 * half_cosine));
    weights.push_back(4 * pi * weight);
  }
}

BeamQuadrature::BeamQuadrature(int top, const HostKernels& kernels) : BeamQuadrature(top, Rings(top + 1), kernels) {}

BeamQuadrature::BeamQuadrature(int top, Rings rings, const HostKernels& kernels)
    : PolarTable(top, rings.angles, kernels), rings_(std::move(rings)), fourier_(2 * top + 1, 2 * top + 1) {
  for (Index row = 0; row < fourier_.rows; ++row) {
    for (Index j = 0; j < fourier_.columns; ++j)
      fourier_(row, j) = cis(2 * pi * double((top - row) * j) / double(fourier_.columns)) / double(fourier_.columns);
  }
}

std::vector<Vec3> BeamQuadrature::directions(const Frame& frame) const {
  std::vector<Vec3> directions;
  for (const double theta : rings_.angles) {
    const Complex polar = cis(theta);
    for (Index j = 0; j < fourier_.columns; ++j) {
      const Complex around = polar.imag() * double(fourier_.columns) * fourier_(top_ - 1, j);
      directions.push_back(polar.real() * frame.direction + around.real() * frame.e_x + around.imag() * frame.e_y);
    }
  }
  return directions;
}

BeamSeries BeamQuadrature::series(const Frame& frame, std::span<const CVec3> y, std::span<const CVec3> x) const {
  const Index azimuths = fourier_.columns, width = 4 * angles_, pitch = terms_[0].columns;
  Matrix samples(azimuths, width), by_order(azimuths, width);  // each row by part, then ring
  for (Index ring = 0; ring < angles_; ++ring) {
    const Complex polar = cis(rings_.angles[ring]);
    for (Index j = 0; j < azimuths; ++j) {
      const Complex around = double(azimuths) * fourier_(top_ - 1, j);
      const Vec3 outwards = around.real() * frame.e_x + around.imag() * frame.e_y;
      const Vec3 along_theta = polar.real() * outwards - polar.imag() * frame.direction,
                 along_phi = cross(frame.direction, outwards);
      for (int part = 0; part < 4; ++part) {
        const CVec3& f = (part < 2 ? y : x)[ring * azimuths + j];
        samples(j, part * angles_ + ring) =
            rings_.weights[ring] * (dot(f, along_theta) + Complex(0, part % 2 == 0 ? 1 : -1) * dot(f, along_phi));
      }
    }
  }
  kernels_.matrix_product({azimuths, width, azimuths, fourier_.values.data(), azimuths, 1, samples.values.data(), width,
                           by_order.values.data(), width});
  BeamSeries series;
  for (int part = 0; part < 4; ++part) {
    series[part].resize(square(top_ + 1));
    for (int m = -top_; m <= top_; ++m) {
      for (int l = lowest_degree(m); l <= top_; ++l) {
        const Complex *term = terms(part % 2, m) + l * pitch, *sample = &by_order(m + top_, part * angles_);
        Complex sum = 0;
        for (Index ring = 0; ring < angles_; ++ring) sum += term[ring].real() * sample[ring];
        series[part][harmonic_number(l, m)] = sum;
      }
    }
  }
  return series;
}

std::pair<double, double> BeamQuadrature::integrals(const BeamSeries& series) const {
  const std::vector<MuellerMatrix> means = mueller(series, 2 * top_ + 3, 0);
  double whole = 0, moment = 0;
  for (Index ring = 0; ring < angles_; ++ring) {
    whole += rings_.weights[ring] * means[ring][0];
    moment += rings_.weights[ring] * means[ring][0] * std::cos(rings_.angles[ring]);
  }
  return {whole, moment};
}

}  // namespace aureole
