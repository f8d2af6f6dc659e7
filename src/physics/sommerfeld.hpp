#pragma once

#include <vector>

#include "parallel/threads.hpp"
#include "physics/substrate.hpp"

namespace aureole {

/// The heights Z = lowest + j * step, j < count, and the largest lateral distance, at which the tensor is wanted.
struct ReflectionDomain {
  double lowest, step;
  Index count;
  double widest;
};

/// The exact reflection from a half-space of permittivity eps. All heights and radii share one quadrature along the
/// real axis, and so share its Bessel functions; between Chebyshev radii the result is interpolated.
Reflection sommerfeld_reflection(Complex eps, double k, const ReflectionDomain& domain, Threads& threads);

/// A node of that quadrature: the lateral wavenumber, its weight, and the normal wavenumbers above and below.
struct Ring {
  double q, weight;
  Complex kappa, below;
};

/// Nodes from 0 to `end`, above k, for waves that travel at most this far sideways and upwards.
std::vector<Ring> sommerfeld_rings(Complex eps, double k, double end, double widest, double highest);

}  // namespace aureole
