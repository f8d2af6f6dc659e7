#include "jobs/task_pool.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <ranges>
#include <utility>

#include "system/problem.hpp"

namespace aureole {

TaskPool::TaskPool(const Context& context, CheckpointStore& checkpoints, std::string name, Lanes lanes, Task task)
    : context_(context),
      checkpoints_(checkpoints),
      name_(std::move(name)),
      lanes_(lanes),
      task_(std::move(task)),
      results_(checkpoints.recall_pack(name_)) {}

std::vector<TaskPool::Bundle> TaskPool::bundled(std::span<const Key> keys, Index width) {
  std::vector<Bundle> bundles;
  for (Index i = 0, count = ceil_div(std::ssize(keys), width); i < count; ++i) {
    const Range part = even_share(std::ssize(keys), count, i);
    bundles.emplace_back(keys.begin() + part.begin, keys.begin() + part.end);
  }
  return bundles;
}

void TaskPool::complete(std::vector<Bundle> bundles, const Progress& progress) {
  Index missing = 0;
  for (Bundle& bundle : bundles) {
    std::erase_if(bundle, [&](const Key& key) { return results_.contains(key); });
    missing += std::ssize(bundle);
  }
  if (!lanes_.fixed) std::erase(bundles, Bundle{});
  const Index groups = context_.job.size() / context_.ranks.size();
  const Index threads = ceil_div(Index(context_.job.total(lanes_.count)), context_.job.size());
  for (std::span<const Bundle> rest = bundles; !rest.empty();) {
    const auto batch = rest.first(std::min(std::ssize(rest), groups * threads > 1 ? groups * threads * rounds_ : 1));
    rest = rest.subspan(batch.size());
    const double started = context_.timer.elapsed();
    const bool is_whole = run(batch);
    // Long batches even out unequal tasks, and short ones are saved and reported sooner.
    constexpr double good_seconds = 3;
    const double seconds = context_.job.total(context_.timer.elapsed() - started) / context_.job.size();
    rounds_ = Index(std::clamp(double(rounds_) * good_seconds / seconds, 2.0, 64.0));
    std::vector<Key> done;
    std::ranges::copy_if(batch | std::views::join, std::back_inserter(done),
                         [&](const Key& key) { return results_.contains(key); });
    if (!done.empty()) results_.reserve(missing -= std::ssize(done), done.front());
    progress(done);
    if (checkpoints_.is_due()) save(false);
    if (!is_whole) throw Cancelled();
  }
}

bool TaskPool::run(std::span<const Bundle> bundles) {
  const Index groups = context_.job.size() / context_.ranks.size(), group = context_.job.rank() / context_.ranks.size();
  DatasetPack to_share;
  DatasetPack& own = context_.job.size() > 1 ? to_share : results_;
  std::mutex adding;
  const auto run_one = [&](Index turn, int lane) {
    const Bundle& bundle = bundles[turn * groups + group];
    const std::vector<Dataset> results = task_(bundle, lane);
    if (!context_.ranks.is_root()) return;
    const std::scoped_lock lock(adding);
    for (std::size_t i = 0; i < bundle.size(); ++i) own.add(bundle[i], results[i]);
  };
  const Index turns = ceil_div(std::ssize(bundles) - group, groups);
  std::atomic<bool> is_cancelled = false;
  std::atomic<Index> next = lanes_.count;
  const Phase working = context_.timer.current();
  const PhaseTimer::Scope scope(context_.timer, Phase::waiting);
  context_.threads.for_lanes(lanes_.count, [&](int lane) {
    const PhaseTimer::Scope working_scope(context_.timer, working);
    try {
      for (Index turn = lane; turn < turns && !is_cancelled; turn = lanes_.fixed ? turn + lanes_.count : next++) {
        if (context_.ranks.size() == 1 && checkpoints_.is_signalled()) throw Cancelled();
        run_one(turn, lane);
      }
    } catch (const Cancelled&) {
      is_cancelled = true;
    }
  });
  if (context_.job.size() > 1) share(to_share);
  return !context_.job.any(is_cancelled);
}

void TaskPool::share(const DatasetPack& own) {
  Communicator& job = context_.job;
  for (int from = 0; from < job.size(); from += context_.ranks.size()) {
    std::array<std::vector<double>, 2> parts;
    if (job.rank() == from) parts = {own.index(), {own.numbers().begin(), own.numbers().end()}};
    std::array sizes{parts[0].size(), parts[1].size()};
    job.broadcast_from(from, std::as_writable_bytes(std::span(sizes)));
    for (const std::size_t i : {0, 1}) {
      parts.at(i).resize(sizes.at(i));
      job.broadcast_from(from, std::as_writable_bytes(std::span(parts.at(i))));
    }
    results_.add(DatasetPack(parts[0], std::move(parts[1])));
  }
}

void TaskPool::save(bool last) const {
  const PackEntries entries(name_, results_, context_.job.is_root());
  checkpoints_.save(entries.entries(), last);
}

}  // namespace aureole
