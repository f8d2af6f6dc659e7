#include "parallel/threads.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <thread>

#include "core/memory.hpp"

namespace aureole {

int usable_cores() {
  cpu_set_t mask;
  const int allowed =
      sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : int(std::thread::hardware_concurrency());
  return int(std::clamp(std::ceil(control_group_limit(Resource::cores)), 1.0, double(std::max(allowed, 1))));
}

struct Threads::Team {
  explicit Team(int count) : arena(count) {
    // The lowest of all such limits holds for the whole process, so one is set only to go beyond the cores.
    if (count > tbb::info::default_concurrency()) limit.emplace(tbb::global_control::max_allowed_parallelism, count);
  }
  std::optional<tbb::global_control> limit;
  tbb::task_arena arena;
  std::atomic<bool> busy = false;
};

Threads::Threads(int count) : count_(count), team_(count > 1 ? std::make_unique<Team>(count) : nullptr) {}

Threads::~Threads() = default;

int Threads::worker() const { return team_ && team_->busy ? tbb::this_task_arena::current_thread_index() : 0; }

void Threads::for_each(Index tasks, const std::function<void(Index)>& body) {
  if (tasks <= 1 || !team_ || team_->busy) {
    for (Index i = 0; i < tasks; ++i) body(i);
    return;
  }
  team_->busy = true;
  const std::unique_ptr<Team, decltype([](Team* team) { team->busy = false; })> release(team_.get());
  team_->arena.execute([&] { tbb::parallel_for(Index{0}, tasks, body, tbb::simple_partitioner()); });
}

void Threads::for_ranges(Index items, Index grain, const std::function<void(Range)>& body) {
  for_each(ceil_div(items, grain), [&](Index i) { body({i * grain, std::min(items, (i + 1) * grain)}); });
}

}  // namespace aureole
