#include "jobs/task_pool.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <utility>

namespace aureole {

TaskPool::TaskPool(const Context& context, CheckpointStore& checkpoints, std::string name, Index size, Lanes lanes,
                   Task task)
    : context_(context),
      checkpoints_(checkpoints),
      name_(std::move(name)),
      size_(size),
      lanes_(lanes),
      task_(std::move(task)),
      records_(checkpoints.recall(name_, {0, std::numeric_limits<Index>::max()})) {
  for (Index at = 0; at + head + size_ <= std::ssize(records_); at += head + size_)
    known_[{records_[at], records_[at + 1]}] = at;
}

std::vector<TaskPool::Bundle> TaskPool::bundled(std::span<const Key> keys, Index width) {
  std::vector<Bundle> bundles;
  for (Index i = 0, count = ceil_div(std::ssize(keys), width); i < count; ++i) {
    const Range part = even_share(std::ssize(keys), count, i);
    bundles.emplace_back(keys.begin() + part.begin, keys.begin() + part.end);
  }
  return bundles;
}

void TaskPool::complete(std::vector<Bundle> bundles, const Progress& progress) {
  std::size_t missing = 0;
  for (Bundle& bundle : bundles) {
    std::erase_if(bundle, [&](const Key& key) { return is_done(key); });
    missing += bundle.size();
  }
  if (!lanes_.fixed) std::erase(bundles, Bundle{});
  records_.reserve(records_.size() + missing * (head + size_));
  const Index groups = context_.job.size() / context_.ranks.size();
  const Index threads = ceil_div(Index(context_.job.total(lanes_.count)), context_.job.size());
  for (std::span<const Bundle> rest = bundles; !rest.empty();) {
    const auto batch = rest.first(std::min(std::ssize(rest), groups * threads > 1 ? groups * threads * rounds_ : 1));
    rest = rest.subspan(batch.size());
    const double started = context_.timer.elapsed();
    run(batch);
    // Long batches even out unequal tasks, and short ones answer a signal sooner.
    constexpr double good_seconds = 3;
    const double seconds = context_.job.total(context_.timer.elapsed() - started) / context_.job.size();
    rounds_ = Index(std::clamp(double(rounds_) * good_seconds / seconds, 2.0, 64.0));
    for (const Bundle& bundle : batch) {
      for (const Key& key : bundle) progress(key, std::ssize(known_));
    }
    if (checkpoints_.is_due()) save(false);
  }
}

void TaskPool::run(std::span<const Bundle> bundles) {
  const Index start = std::ssize(records_), width = head + size_;
  const Index groups = context_.job.size() / context_.ranks.size(), group = context_.job.rank() / context_.ranks.size();
  Index end = start;
  for (const Bundle& bundle : bundles) {
    for (const Key& key : bundle) known_[key] = std::exchange(end, end + width);
  }
  records_.resize(end);
  const auto record_of = [&](const Key& key) { return std::span(records_).subspan(known_.at(key), width); };
  const auto run_one = [&](Index turn, int lane) {
    const Index i = turn * groups + group;
    std::vector<Entry> entries;
    for (const Key& key : bundles[i]) entries.push_back({key, record_of(key).subspan(head)});
    task_(entries, lane);
    for (const auto& [key, numbers, report] : entries) {
      std::ranges::copy(std::array{key.first, key.second, double(report.iterations), double(report.products),
                                   report.residual, double(report.converged)},
                        record_of(key).begin());
      if (!context_.ranks.is_root()) std::ranges::fill(record_of(key), 0);
    }
  };
  const Index turns = ceil_div(std::ssize(bundles) - group, groups);
  std::atomic<Index> next = lanes_.count;
  const Phase working = context_.timer.current();
  const PhaseTimer::Scope scope(context_.timer, Phase::waiting);
  context_.threads.for_lanes(lanes_.count, [&](int lane) {
    const PhaseTimer::Scope own(context_.timer, working);
    for (Index turn = lane; turn < turns; turn = lanes_.fixed ? turn + lanes_.count : next++) run_one(turn, lane);
  });
  context_.job.sum(std::span(records_).subspan(start));
}

SolveReport TaskPool::report(const Key& key) const {
  const double* record = &records_[known_.at(key)];
  return {Index(record[2]), Index(record[3]), record[4], record[5] != 0};
}

void TaskPool::save(bool last) const {
  checkpoints_.save(
      std::array{CheckpointStore::Entry{name_, context_.job.is_root() ? records_ : std::span<const double>{}}}, last);
}

}  // namespace aureole
