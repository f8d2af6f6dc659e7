// The field that a stack returns to a dipole, by integrals over the lateral wavenumber.
#pragma once

#include <vector>

#include "parallel/threads.hpp"
#include "physics/stack.hpp"

namespace aureole {

/// The values lowest + j * step, j < count.
struct Heights {
  double lowest, step;
  Index count;
  double highest() const { return lowest + step * double(count - 1); }
};

/// The pairs of a source at z' and an observer at z for which the tensor is wanted, in the particle's medium.
struct PairDomain {
  Heights sums, differences;  ///< z + z' and z - z'.
  double widest;              ///< Their largest lateral distance.
};

/// Each part takes the lateral offset from source to observer, and its own kind of height.
struct ReturnedTensor {
  /// After an odd number of reflections. Empty in free space.
  Reflection by_sum = {};
  /// After an even number, which takes a floor and a ceiling. It is symmetric, with the parities of the direct tensor.
  std::function<Sym3(const Vec3&)> by_difference = {};

  CVec3 field(const Vec3& observer, const Vec3& source, const CVec3& moment) const;
};

/// All heights and radii share one quadrature, and so share its Bessel functions; between Chebyshev radii the result is
/// interpolated.
ReturnedTensor sommerfeld_tensor(const Stack& stack, double k, const PairDomain& domain, Threads& threads);

/// A node on the real axis: the lateral wavenumber, its weight, and the normal wavenumber in the particle's medium.
struct Ring {
  double q, weight;
  Complex kappa;
};

/// Nodes from 0 to `end`, above k, for waves that travel at most this far sideways and upwards. The stack must have no
/// pole on the axis: see Stack::with_trace_of_loss.
std::vector<Ring> sommerfeld_rings(const Stack& stack, double k, double end, double widest, double highest);

}  // namespace aureole
