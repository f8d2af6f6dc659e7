#pragma once

#include "linalg/block_algebra.hpp"

namespace aureole {

/// A X = B for a complex symmetric A, with each column of B scaled so that a residual of unit norm is enough.
struct BlockSystem {
  Space& space;
  const BlockAlgebra& algebra;
  Operator& matrix;
  Operator* preconditioner;  ///< Complex symmetric, or null.
};

struct BlockSolution {
  Block x;
  Index steps = 0;
  bool converged = false;  ///< By the recurrence.
};

/// Stops when all residuals are small by their recurrence, or at a breakdown or a stall: the caller must check them.
/// Without symmetry it takes no step, and leaves X at zero.
BlockSolution block_cocg(const BlockSystem& system, Block b, Index max_steps);

}  // namespace aureole
