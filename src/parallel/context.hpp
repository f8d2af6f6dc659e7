#pragma once

#include "core/phase_timer.hpp"
#include "parallel/communicator.hpp"
#include "parallel/threads.hpp"

namespace aureole {

/// What one solve runs on.
struct Context {
  Communicator& ranks;
  Threads& threads;
  PhaseTimer& timer;
  bool ranks_may_share_memory = true;
  Communicator& job = ranks;  ///< All ranks, of which `ranks` may be one of several equal, consecutive groups.
};

}  // namespace aureole
