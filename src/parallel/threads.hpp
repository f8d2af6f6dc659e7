#pragma once

#include <functional>
#include <memory>

#include "core/types.hpp"

namespace aureole {

/// The cores that this process may really use: its affinity mask, capped by its control group's quota.
int usable_cores();

/// A team of threads. A loop started from inside another runs serially on the calling worker.
class Threads {
 public:
  explicit Threads(int count);
  ~Threads();
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;

  int count() const { return count_; }
  /// The calling thread's number, from 0 to count() - 1.
  int worker() const;

  /// Calls body(i) for i in [0, tasks), in any order. The first exception is passed on.
  void for_each(Index tasks, const std::function<void(Index)>& body);

  /// Cuts [0, items) into ranges of `grain` items, whatever the number of threads.
  void for_ranges(Index items, Index grain, const std::function<void(Range)>& body);

 private:
  struct Team;
  int count_;
  std::unique_ptr<Team> team_;
};

}  // namespace aureole
