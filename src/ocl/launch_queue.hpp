#pragma once

#include "ocl/launch.hpp"

namespace aureole {

/// The one in-order queue of a device, for any number of threads.
///
/// A launch costs the driver about 6 us whichever thread makes it, and a wait 20 us: more than a small solve's kernels
/// take. So each thread only records its launches until it needs a result. One of the threads that then wait runs a
/// round: it joins the like launches of them all, and waits once for all. What a thread has made is of use to others
/// only after its finish().
class LaunchQueue {
 public:
  LaunchQueue(const cl::Context& context, const cl::CommandQueue& queue);
  ~LaunchQueue();
  LaunchQueue(const LaunchQueue&) = delete;
  LaunchQueue& operator=(const LaunchQueue&) = delete;

  /// If it is the calling thread's timer, the time of that thread's launches goes to the phases that recorded them.
  void charge_to(PhaseTimer& timer);

  void record(Launch launch);
  /// See Space::side_by_side.
  void side_by_side(Index count, const std::function<void(Index)>& work);
  /// Runs what the calling thread has recorded, and waits for it.
  void finish();

 private:
  class Rounds;
  std::unique_ptr<Rounds> rounds_;
};

}  // namespace aureole
