// Each Cartesian component of E and H obeys Helmholtz's equation. If its far field is f(n) exp(ikr)/(kr), and f is the
// sum of a_lm Y_lm, then it is the sum of a_lm i^(l+1) h_l(kr) Y_lm.
#include "observables/outgoing_waves.hpp"

#include <gsl/gsl_sf_legendre.h>

#include "linalg/host_space.hpp"
#include "observables/fourier_sums.hpp"
#include "observables/wave_grid.hpp"
#include "physics/gauss_rule.hpp"
#include "physics/spherical_waves.hpp"
#include "shapes/voxelize.hpp"

namespace aureole {
namespace {

constexpr Index series_columns = 8;  // six components, in whole registers
constexpr int highest_series_degree = 1000;

/// i^(l+1) h_l(x) for l up to the size, by the upward recurrence.
void outgoing_factors(double x, std::span<Complex> factors) {
  factors[0] = cis(x) / x;
  for (std::size_t l = 0; l + 1 < factors.size(); ++l)
    factors[l + 1] = factors[l == 0 ? 0 : l - 1] + Complex{0, double(2 * l + 1) / x} * factors[l];
}

std::vector<double> legendre_room(int top) { return std::vector<double>(gsl_sf_legendre_array_n(top)); }

}  // namespace

std::optional<int> OutgoingWaves::degree_for(const SourceLattice& from, double radius, double distance) {
  // The last term that a source on the sphere gives, and the rounding of the far field as that term magnifies it.
  const double tolerance = from.precision == Precision::fp32 ? 1e-7 : 1e-10;
  constexpr double rounding = 1e-13, least_ratio = 1.25;
  constexpr int derivatives = 2;  // which the fields are of the potential
  const double size = from.lattice.k * radius, x = from.lattice.k * distance;
  if (distance < least_ratio * radius || size > highest_series_degree / 2.0) return std::nullopt;
  std::vector<double> bessel(int(1.2 * size) + 60);
  std::vector<Complex> outgoing(bessel.size() + derivatives);
  spherical_bessel(size, bessel);
  outgoing_factors(x, outgoing);
  const double lowest_term = std::abs(outgoing[derivatives]);
  for (int l = int(size) + 1; l < std::ssize(bessel); ++l) {
    const double growth = std::abs(outgoing[l + derivatives]) / lowest_term;
    if (rounding * growth > tolerance) break;
    if ((2 * l + 1) * bessel[l] * growth < tolerance) return l + derivatives;
  }
  return std::nullopt;
}

double OutgoingWaves::bytes(const SourceLattice& from, double voxels, int top) {
  const auto nodes = [&](int axis) {
    const double half = double(from.box[axis]) * from.lattice.sides[axis] / 2, k = from.lattice.k;
    return double(WaveGrid(std::array{-half, half}, -k, k).nodes());
  };
  constexpr double for_each_direction = 300;
  return sizeof(CVec3) * (voxels + nodes(0) * nodes(1) * (nodes(2) + double(from.box.z))) +
         for_each_direction * 2 * square(top + 1.0);
}

OutgoingWaves::OutgoingWaves(const SourceLattice& from, std::span<const VoxelDipole> sources, int top, Threads& threads)
    : top_(top),
      k_(from.lattice.k),
      kernels_(kernels_for<HostKernels>(from.instruction_set)),
      coefficients_(Index{top + 1} * (top + 2), series_columns) {
  Communicator alone;
  PhaseTimer unused;  // phases of the root alone would not be collective
  const Context context{alone, threads, unused};
  std::vector<Run> runs;
  for (const VoxelDipole& source : sources) append_voxel(runs, source.cell, 0);
  const Voxels voxels = distribute(from.box, [&](Range) { return runs; }, alone);
  HostSpace space(context, voxels, from.instruction_set);
  const Vector dipoles = space.make(Precision::fp64);
  std::ranges::transform(sources, host_data<CVec3>(dipoles), &VoxelDipole::dipole);

  const SphereNodes sphere = sphere_rule(2 * top);
  std::vector<CVec3> wavevectors;
  wavevectors.reserve(sphere.directions.size());
  for (const Vec3& n : sphere.directions) wavevectors.push_back(to_complex(-k_ * n));
  const std::vector<CVec3> sums =
      fourier_sums({context, space, voxels, from.lattice.sides, kernels_}, dipoles, wavevectors);

  const Index azimuths = 2 * top + 1;
  Matrix fourier(2 * (top + 1), azimuths), ring(azimuths, series_columns), by_order(fourier.rows, series_columns);
  for (Index m = 0; m <= top; ++m) {
    for (Index j = 0; j < azimuths; ++j) {
      const Complex wave = (m == 0 ? 1.0 : 2.0) * cis(2 * pi * double(m * j) / double(azimuths));
      fourier(2 * m, j) = wave.real();
      fourier(2 * m + 1, j) = wave.imag();
    }
  }
  std::vector<double> legendre = legendre_room(top);
  for (std::size_t first = 0; first < sums.size(); first += azimuths) {
    for (Index j = 0; j < azimuths; ++j) {
      const Vec3& n = sphere.directions[first + j];
      const CVec3 magnetic = cube(k_) * sphere.weights[first] * cross(n, sums[first + j]),
                  electric = cross(magnetic, n);
      for (int c = 0; c < 3; ++c) std::tie(ring(j, c), ring(j, 3 + c)) = std::pair(electric[c], magnetic[c]);
    }
    kernels_.matrix_product({by_order.rows, series_columns, azimuths, fourier.values.data(), azimuths, 1,
                             ring.values.data(), series_columns, by_order.values.data(), series_columns});
    gsl_sf_legendre_array(GSL_SF_LEGENDRE_SPHARM, top, sphere.directions[first].z, legendre.data());
    for (Index l = 0, term = 0; l <= top; ++l) {
      for (Index m = 0; m <= l; ++m, ++term) {
        for (Index i = 0; i < 2 * series_columns; ++i)
          (&coefficients_(2 * term, 0))[i] += legendre[term] * (&by_order(2 * m, 0))[i];
      }
    }
  }
}

std::vector<NearField> OutgoingWaves::at(std::span<const Vec3> points) const {
  Matrix terms(std::ssize(points), coefficients_.rows), sums(terms.rows, series_columns);
  std::vector<double> legendre = legendre_room(top_);
  std::vector<Complex> outgoing(top_ + 1), turns(top_ + 1, 1);
  for (Index i = 0; const Vec3& point : points) {
    const double distance = length(point);
    outgoing_factors(k_ * distance, outgoing);
    gsl_sf_legendre_array(GSL_SF_LEGENDRE_SPHARM, top_, std::clamp(point.z / distance, -1.0, 1.0), legendre.data());
    const Complex turn = cis(std::atan2(point.y, point.x));
    for (int m = 1; m <= top_; ++m) turns[m] = turns[m - 1] * turn;
    Complex* const row = &terms(i++, 0);
    for (Index l = 0, term = 0; l <= top_; ++l) {
      for (Index m = 0; m <= l; ++m, ++term) {
        const Complex common = legendre[term] * outgoing[l];
        row[2 * term] = turns[m].real() * common;
        row[2 * term + 1] = turns[m].imag() * common;
      }
    }
  }
  kernels_.matrix_product({terms.rows, series_columns, terms.columns, terms.values.data(), terms.columns, 1,
                           coefficients_.values.data(), series_columns, sums.values.data(), series_columns});
  std::vector<NearField> fields;
  fields.reserve(sums.rows);
  for (Index i = 0; i < sums.rows; ++i)
    fields.push_back({{sums(i, 0), sums(i, 1), sums(i, 2)}, {sums(i, 3), sums(i, 4), sums(i, 5)}});
  return fields;
}

}  // namespace aureole
