#pragma once

#include <atomic>
#include <map>

#include "system/backend_cache.hpp"
#include "system/warm_start.hpp"

namespace aureole {

/// Where a simulation stands in a sweep, so that it can go on from those before it.
struct Continuation {
  Index shape = 0;         ///< Simulations with the same number have the same shape.
  Index line = 0;          ///< Those with the same number differ in one input,
  double position = 0;     ///< in which their solutions are smooth.
  bool is_anchor = false;  ///< Whether later simulations will lie on both sides of this one.
  double bytes = 0;        ///< The memory that earlier solutions may take.
};

/// What the last simulation on one grid leaves for the next.
struct GridCache {
  std::unique_ptr<BackendCache> backend;
  // These are kept in sweeps only.
  std::optional<Particle> particle;
  std::optional<WarmStart> solutions;
  Continuation last;
};

/// What simulations that run one after another share.
struct Session {
  Communicator& ranks;
  PhaseTimer& timer;
  std::shared_ptr<Accelerators> accelerators = {};
  const std::atomic<bool>* cancelled = nullptr;  ///< Once another thread sets it, the run throws Cancelled.
  std::shared_ptr<Threads> threads = {};
  std::optional<Continuation> continuation = {};
  /// By the cells along x. Only a sweep that refines keeps more than one.
  std::map<Index, GridCache> grids = {};
};

}  // namespace aureole
