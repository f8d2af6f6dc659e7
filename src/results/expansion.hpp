// The scattering matrix of particles in random orientation, and its expansion; see doc/clouds.md for the convention.
#pragma once

#include "observables/scattering_matrix.hpp"
#include "results/dataset.hpp"

namespace aureole {

/// The mean Mueller matrix over all turns about the beam, scaled so that the mean of F11 over the sphere is 1. Each
/// element is a polynomial in cos theta, and equal steps of theta are its Chebyshev points. So a table with as many
/// steps as the polynomial's degree gives it exactly, at any angle.
class PhaseMatrix {
 public:
  /// From the array mueller of one point.
  explicit PhaseMatrix(const Dataset& results);

  MuellerMatrix at(double theta) const;  ///< In radians.
  /// By degree l. The diagonal has alpha1 to alpha4, the element 12 beta1, and 34 beta2.
  std::vector<MuellerMatrix> expansion() const;
  /// Each element in Legendre polynomials, with the factor 2 l + 1 included.
  std::vector<MuellerMatrix> legendre_moments() const;

 private:
  /// The coefficients of every element in Wigner's d^l_mn, for l below `count`.
  std::vector<MuellerMatrix> projected(int m, int n, std::size_t count) const;

  std::vector<double> cosines_;
  std::vector<MuellerMatrix> table_;
};

/// How many of the first degrees have a coefficient above the rounding. Each degree has 16 numbers.
Index significant_degrees(std::span<const double> coefficients);

/// Whether these results are a mean over whole turns about the beam, with a Mueller matrix.
bool has_phase_matrix(const Dataset& results);

}  // namespace aureole
