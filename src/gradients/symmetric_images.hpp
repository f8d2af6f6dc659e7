// A symmetry of the matrix takes one solution to another, which then needs only to be checked.
#pragma once

#include "system/problem.hpp"

namespace aureole {

enum class SymmetryOperation {
  identity,
  quarter_turn,  ///< That about the beam which takes the light of Y to that of X.
  mirror_z,      ///< It takes a plane wave along z to its conjugate.
};

bool has_symmetry(const Problem& problem, SymmetryOperation operation);

Vector image_under(const Problem& problem, SymmetryOperation operation, const Vector& x);

/// An incident field, and the solution for it.
struct KnownSolution {
  const Vector &incident, &x;
  SymmetryOperation operation;
};

/// The solution for this incident field, if that is a multiple of a known one's image. Otherwise no vector.
Vector solution_by_symmetry(const Problem& problem, const Vector& incident, std::span<const KnownSolution> known);

}  // namespace aureole
