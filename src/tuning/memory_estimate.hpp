#pragma once

#include "model/plan.hpp"

namespace aureole {

/// Peak bytes of one rank: the largest, if there are several.
struct MemoryEstimate {
  double tensors = 0, work = 0, vectors = 0;  ///< Where the solve runs.
  double host = 0;                            ///< In main memory wherever it runs.

  double solver() const { return tensors + work + vectors; }
  double total() const { return solver() + host; }
};

/// Whether a run is expected to need no product in double precision, even to check its residual.
bool stays_in_single_precision(const Config& config, const Plan& plan);

/// Of the classes of a symmetric particle, the share that its light excites.
double excited_share(const Config& config, const Plan& plan);

/// `layer_counts` are the voxels in each layer, which decide the slabs.
MemoryEstimate estimate_memory(const Config& config, const Plan& plan, std::span<const double> layer_counts, int ranks,
                               int threads);

/// What any solve on this grid needs over all ranks, known before the particle is made. Zero if it may need no box.
double least_memory(const Config& config, const Grid& grid);

}  // namespace aureole
