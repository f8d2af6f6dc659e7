// How solves and quadratures ended, as arrays of a Dataset.
#pragma once

#include "observables/romberg.hpp"
#include "results/dataset.hpp"
#include "solvers/driver.hpp"

namespace aureole {

/// The values of the array `status`.
enum class Status { ok, unconverged, failed };

/// The arrays iterations, products, residual and status.
Dataset to_dataset(const SolveReport& report);
/// From those with this ending, over all points of a sweep.
SolveReport solves_of(const Dataset& results, const std::string& ending = "");
/// Counts further solves in the arrays without an ending.
void add_solves(Dataset& results, SolveReport more);

/// An integral over two angles by ADDA's scheme.
struct Quadrature {
  AngleRule outer, inner;
  RombergReport report;
};

inline constexpr std::string_view quadrature_prefix = "quadrature_";

/// An array named by that prefix and `name`, for the log of the integral.
Dataset to_dataset(const Quadrature& quadrature, const std::string& name);
Quadrature quadrature_of(const Array& array);

}  // namespace aureole
