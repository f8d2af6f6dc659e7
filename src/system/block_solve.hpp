// Many incident fields on one particle.
#pragma once

#include "system/solution.hpp"

namespace aureole {

/// How many of this many solves are best taken together; 1 where blocks would not pay.
Index block_width(const Problem& problem, Index solves);
/// The same for plane or spherical waves from all sides, where each block keeps to one of so many classes of symmetry.
Index width_for_waves(const Problem& problem, Index solves, Index classes);

struct Batch {
  Index count;
  std::function<std::unique_ptr<Solution>(Index)> make;
  std::function<void(Index, const Solution& solved, const SolveReport&)> take;
};

/// Solves for each field to its own tolerance, `width` at a time. Above 1, all must have the same matrix.
void solve_batch(Problem& problem, const Batch& batch, Index width);

}  // namespace aureole
