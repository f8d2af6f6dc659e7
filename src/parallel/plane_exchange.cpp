#include "parallel/plane_exchange.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace aureole {

std::byte* PlaneExchange::shared_planes(Index bytes) {
  if (may_share_ && bytes > shared_bytes_) {
    const bool relied_on = std::exchange(shared_, nullptr) != nullptr;
    shared_ = communicator_.shared_memory(shared_bytes_ = bytes);
    if (relied_on && !shared_) throw std::bad_alloc();
    may_share_ = shared_ != nullptr;
  }
  return shared_.get();
}

void PlaneExchange::barrier() {
  const PhaseTimer::Scope scope(timer_, Phase::waiting);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  communicator_.barrier();
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

void PlaneExchange::visit_shared(const PlaneLayout& layout, const Process& process) {
  const Range planes = owned(layout.planes);
  barrier();
  process(planes, shared_.get() + planes.begin * layout.part_pitch, layout.part_pitch);
  barrier();
}

void PlaneExchange::visit(const PlaneLayout& layout, std::byte* parts, Index batch, Trip trip, const Process& process) {
  const int ranks = communicator_.size(), self = communicator_.rank();
  if (ranks == 1) return process({0, layout.planes}, parts, layout.part_pitch);

  // Messages between two ranks keep their order, so the two sides need not agree on where batches end; but a rank
  // must post its parts as early as the hungriest owner wants them, hence one batch size for all.
  batch = std::min(ceil_div(Index(communicator_.total(double(batch))), ranks), ceil_div(layout.planes, ranks));
  const Index pitch = layout.cuts.back(), rounds = ceil_div(ceil_div(layout.planes, ranks), batch);
  std::byte* const batches = batches_.reserve(batches_held * batch * pitch);
  const auto planes_of = [&](int owner, Index round) {
    const Range all = even_share(layout.planes, ranks, owner);
    return Range{std::min(all.end, all.begin + round * batch), std::min(all.end, all.begin + (round + 1) * batch)};
  };
  const auto slot = [&](Index round) { return batches + round % batches_held * batch * pitch; };
  const auto part_size = [&](int rank) { return std::size_t(layout.cuts[rank + 1] - layout.cuts[rank]); };
  const auto for_own_parts = [&](Index round, auto action) {
    for (int step = 0; step < ranks; ++step) {
      const int owner = (self + step) % ranks;
      const Range planes = planes_of(owner, round);
      for (Index p = planes.begin; p < planes.end; ++p)
        action(owner, std::span(parts + p * layout.part_pitch, part_size(self)));
    }
  };
  const auto for_batch_parts = [&](Index round, auto action) {
    for (int step = 0; step < ranks; ++step) {
      const int holder = (self + ranks - step) % ranks;
      for (Index p = 0; p < planes_of(self, round).size(); ++p) {
        action(holder, std::span(slot(round) + p * pitch + layout.cuts[holder], part_size(holder)));
      }
    }
  };

  constexpr int outward = 1, homeward = 2;
  std::array<std::unique_ptr<Transfers>, batches_held> arriving, leaving;
  for (auto& transfers : arriving) transfers = communicator_.transfers();
  for (auto& transfers : leaving) transfers = communicator_.transfers();
  const auto returning = communicator_.transfers();
  const auto wait = [&](Transfers& transfers) {
    const PhaseTimer::Scope scope(timer_, Phase::waiting);
    transfers.wait();
  };
  const auto fetch = [&](Index round) {
    wait(*leaving[round % batches_held]);
    const PhaseTimer::Scope scope(timer_, Phase::communication);
    Transfers& transfers = *arriving[round % batches_held];
    for_batch_parts(round, [&](int holder, auto data) { transfers.receive(holder, outward, data); });
    for_own_parts(round, [&](int owner, auto data) { transfers.send(owner, outward, data); });
  };

  fetch(0);
  for (Index round = 0; round < rounds; ++round) {
    if (round + 1 < rounds) fetch(round + 1);
    wait(*arriving[round % batches_held]);
    if (planes_of(self, round).size() > 0) process(planes_of(self, round), slot(round), pitch);
    if (trip == Trip::one_way) continue;
    const PhaseTimer::Scope scope(timer_, Phase::communication);
    for_own_parts(round, [&](int owner, auto data) { returning->receive(owner, homeward, data); });
    for_batch_parts(round, [&](int holder, auto data) { leaving[round % batches_held]->send(holder, homeward, data); });
  }
  wait(*returning);
  for (auto& transfers : leaving) wait(*transfers);
  if (trip == Trip::one_way) batches_ = {};  // a tensor's, which comes once
}

}  // namespace aureole
