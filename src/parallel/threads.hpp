#pragma once

#include <functional>
#include <memory>

#include "core/types.hpp"
#include "parallel/communicator.hpp"

namespace aureole {

/// The threads that this process may really use: its share of the cores in its affinity mask, capped by its control
/// group's quota and by what a batch system allots.
int usable_cores(const NodeShare& node);

/// A team of threads. A copy has the same team, and lanes of its own.
class Threads {
 public:
  explicit Threads(int count);

  int count() const { return count_; }
  /// The calling thread's number, from 0 to count() - 1.
  int worker() const;
  /// The number of the calling thread's lane inside for_lanes, and 0 elsewhere.
  int lane() const;

  /// Calls body(i) for i in [0, tasks), in any order. The first exception is passed on. Each thread starts on the same
  /// share of every loop, whose data its cache still holds. A loop inside another is serial.
  void for_each(Index tasks, const std::function<void(Index)>& body);

  /// Cuts [0, items) into ranges of `grain` items, whatever the number of threads.
  void for_ranges(Index items, Index grain, const std::function<void(Range)>& body);

  /// Runs up to count() long jobs side by side. Threads that have none, or are done, help with the others' loops.
  void for_lanes(int lanes, const std::function<void(int)>& body);

  /// The same team, whose loops call `check` before each task, on any thread. What it throws ends the loop.
  Threads checking(std::function<void()> check) const;

 private:
  struct Team;
  void run(Index tasks, const std::function<void(Index)>& body);

  int count_;
  std::shared_ptr<Team> team_;
  bool in_lanes_ = false;
  std::function<void()> check_;
};

}  // namespace aureole
