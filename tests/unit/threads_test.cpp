#include "parallel/threads.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <thread>

namespace aureole {
namespace {

TEST(Threads, EveryTaskOfEveryLaneRunsOnceAndLanesKeepApart) {
  constexpr int count = 6;
  Threads threads(count);
  for (const int lanes : {1, 2, 5, 6}) {
    std::array<std::atomic<int>, count> holders{};
    threads.for_lanes(lanes, [&](int lane) {
      const int number = threads.lane();
      EXPECT_EQ(++holders.at(number), 1);
      for (Index tasks = 0; tasks < Index{40} * (lane + 1); ++tasks) {
        std::vector<std::atomic<int>> calls(tasks);
        threads.for_each(tasks, [&](Index i) { ++calls[i]; });
        EXPECT_EQ(std::count(calls.begin(), calls.end(), 1), tasks);
        EXPECT_EQ(threads.lane(), number);
      }
      --holders.at(number);
    });
  }
}

TEST(Threads, AnIdleThreadHelpsALane) {
  Threads threads(2);
  std::atomic<int> helped = 0;
  threads.for_lanes(2, [&](int lane) {
    const int own = threads.worker();
    for (int attempt = 0; lane == 0 && helped == 0 && attempt < 5000; ++attempt) {
      threads.for_each(4, [&](Index) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        helped += threads.worker() != own ? 1 : 0;
      });
    }
  });
  EXPECT_GT(helped, 0);
}

TEST(Threads, AFailedLaneCutsNoLoopOfAnotherShort) {
  Threads threads(3);
  std::atomic<int> started = 0;
  const auto work = [&](int lane) {
    ++started;
    for (int wait = 0; wait < 1000 && started < 2; ++wait) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (lane == 0) throw std::runtime_error("failed");
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    std::atomic<int> calls = 0;
    threads.for_each(50, [&](Index) { ++calls; });
    EXPECT_EQ(calls, 50);
  };
  EXPECT_THROW(threads.for_lanes(2, work), std::runtime_error);
}

TEST(Threads, TheTeamOutlivesAFailedLane) {
  Threads threads(3);
  const auto fail = [&](int) { threads.for_each(9, [](Index) { throw std::runtime_error("failed"); }); };
  EXPECT_THROW(threads.for_lanes(2, fail), std::runtime_error);
  std::atomic<Index> sum = 0;
  threads.for_each(100, [&](Index i) { sum += i; });
  EXPECT_EQ(sum, 4950);
}

}  // namespace
}  // namespace aureole
