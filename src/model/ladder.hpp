// The grids on which a run is solved, when it works to a tolerance.
#pragma once

#include "model/config.hpp"

namespace aureole {

/// How a discretisation's error falls as the grid is refined.
enum class Convergence {
  fast,       ///< Faster than the voxel's side, and irregularly. The finest grid is then the best answer.
  quadratic,  ///< As its square. A periodic dielectric has no filter, and so this regular error.
  linear,     ///< In proportion to the side, so that it can be extrapolated away.
};

Convergence convergence_of(const Config& config);

/// Decides whether the run is refined. If so, it fixes the particle's size, the discretisation, the solver's tolerance
/// and the least ladder of grids, and puts the configuration on the finest of those. Its dispersion must be resolved.
Config plan_ladder(Config config);

/// The same problem on one rung, as Config::ladder counts them.
Config on_rung(Config config, Index rung);
/// The rung that has about twice the voxels.
Index next_rung(const Config& config, Index rung);

}  // namespace aureole
