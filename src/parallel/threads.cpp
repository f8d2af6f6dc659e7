#include "parallel/threads.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "core/memory.hpp"
#include "parallel/launcher.hpp"

namespace aureole {
namespace {

/// Sets a flag while it lives.
auto raised(auto& flag) {
  flag = true;
  return std::unique_ptr<std::remove_reference_t<decltype(flag)>, decltype([](auto* own) { *own = false; })>(&flag);
}

/// Each of `sharers` threads works through its own share of the tasks, and then through what is left of the others.
void share_out(Index tasks, int sharers, const std::function<void(Index)>& body) {
  struct alignas(128) Share {
    std::atomic<Index> next;
    Index end;
  };
  std::vector<Share> shares(sharers);
  for (int i = 0; i < sharers; ++i) {
    const Range own = even_share(tasks, sharers, i);
    shares[i].next = own.begin;
    shares[i].end = own.end;
  }
  const auto work = [&](Index) {
    for (int step = 0, own = tbb::this_task_arena::current_thread_index(); step < sharers; ++step) {
      Share& share = shares[(own + step) % sharers];
      while (share.next < share.end && !tbb::is_current_task_group_canceling()) {
        if (const Index i = share.next++; i < share.end) body(i);
      }
    }
  };
  tbb::task_group_context own_fate(tbb::task_group_context::isolated);  // else a failure elsewhere would cut it short
  tbb::parallel_for(Index{0}, std::min<Index>(tasks, sharers), work, tbb::simple_partitioner(), own_fate);
}

}  // namespace

int usable_cores(const NodeShare& node) {
  cpu_set_t mask;
  const int allowed =
      sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : int(std::thread::hardware_concurrency());
  const int shared = int(std::min(std::ceil(control_group_limit(Resource::cores)), double(allowed)));
  return std::clamp(shared / node.core_sharers, 1, allotted_cores(node.size));
}

struct Threads::Team {
  explicit Team(int count) : arena(count), lanes(count) {
    // The lowest of all such limits holds for the whole process, so one is set only to go beyond the cores.
    if (count > tbb::info::default_concurrency()) limit.emplace(tbb::global_control::max_allowed_parallelism, count);
  }
  std::optional<tbb::global_control> limit;
  tbb::task_arena arena;
  std::vector<int> lanes;  // that which each thread is running
  std::atomic<bool> busy = false;
  std::atomic<int> idle = 0;  // threads with no lane to run
};

Threads::Threads(int count) : count_(count), team_(count > 1 ? std::make_shared<Team>(count) : nullptr) {}

int Threads::worker() const { return team_ && team_->busy ? tbb::this_task_arena::current_thread_index() : 0; }

Threads Threads::checking(std::function<void()> check) const {
  Threads copy = *this;
  copy.check_ = std::move(check);
  return copy;
}

int Threads::lane() const { return in_lanes_ ? team_->lanes[worker()] : 0; }

void Threads::for_each(Index tasks, const std::function<void(Index)>& body) {
  if (!check_) return run(tasks, body);
  run(tasks, [&](Index i) {
    check_();
    body(i);
  });
}

void Threads::run(Index tasks, const std::function<void(Index)>& body) {
  if (tasks <= 1 || !team_ || (team_->busy && team_->idle == 0)) {
    for (Index i = 0; i < tasks; ++i) body(i);
  } else if (team_->busy) {
    // Isolated, as a thread that waits here must not take up another lane's work on top of its own.
    tbb::this_task_arena::isolate([&] { share_out(tasks, team_->idle + 1, body); });
  } else {
    const auto busy = raised(team_->busy);
    team_->idle = 0;
    team_->arena.execute([&] { share_out(tasks, count_, body); });
  }
}

void Threads::for_lanes(int lanes, const std::function<void(int)>& body) {
  if (lanes == 1 || team_->busy) {  // within a lane they take turns in it
    for (int lane = 0; lane < lanes; ++lane) body(lane);
    return;
  }
  const auto in_lanes = raised(in_lanes_);
  for_each(count_, [&](Index lane) {
    const int outer = std::exchange(team_->lanes[worker()], int(lane));
    if (lane < lanes) body(int(lane));
    team_->lanes[worker()] = outer;
    ++team_->idle;
  });
}

void Threads::for_ranges(Index items, Index grain, const std::function<void(Range)>& body) {
  for_each(ceil_div(items, grain), [&](Index i) { body({i * grain, std::min(items, (i + 1) * grain)}); });
}

}  // namespace aureole
