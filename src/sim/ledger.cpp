#include "sim/ledger.hpp"

#include <algorithm>
#include <limits>

namespace aureole {

Ledger::Ledger(const Context& context, Journal& journal, std::string name, Index size, bool concurrent, Task task)
    : context_(context),
      journal_(journal),
      name_(std::move(name)),
      size_(size),
      concurrent_(concurrent),
      task_(std::move(task)),
      records_(journal.recall(name_, {0, std::numeric_limits<Index>::max()})) {
  for (Index at = 0; at + head + size_ <= std::ssize(records_); at += head + size_)
    known_[{records_[at], records_[at + 1]}] = at;
}

void Ledger::complete(std::span<const Key> keys, const Progress& progress) {
  std::vector<Key> missing;
  std::ranges::copy_if(keys, std::back_inserter(missing), [&](const Key& key) { return !known_.contains(key); });
  records_.reserve(records_.size() + missing.size() * (head + size_));
  const Index groups = context_.job.size() / context_.ranks.size();
  const Index threads =
      ceil_div(Index(context_.job.total(concurrent_ ? context_.threads.count() : 1)), context_.job.size());
  const std::size_t at_once = groups * threads * (groups * threads > 1 ? 8 : 1);  // enough to even out unequal tasks
  for (std::size_t at = 0; at < missing.size(); at += at_once) {
    const auto batch = std::span(missing).subspan(at, std::min(at_once, missing.size() - at));
    run(batch);
    for (const Key& key : batch) progress(key, std::ssize(known_));
    if (journal_.is_due()) save(false);
  }
}

void Ledger::run(std::span<const Key> keys) {
  const Index start = std::ssize(records_), width = head + size_, count = std::ssize(keys);
  const Index groups = context_.job.size() / context_.ranks.size(), group = context_.job.rank() / context_.ranks.size();
  records_.resize(start + count * width);
  const auto run_one = [&](Index i) {
    if (i % groups != group) return;
    const auto record = std::span(records_).subspan(start + i * width, width);
    const SolveReport report = task_(keys[i], record.subspan(head));
    std::ranges::copy(std::array{keys[i].first, keys[i].second, double(report.iterations), double(report.products),
                                 report.residual, double(report.converged)},
                      record.begin());
    if (!context_.ranks.is_root()) std::ranges::fill(record, 0);
  };
  if (concurrent_) context_.threads.for_each(count, run_one);
  for (Index i = 0; i < count && !concurrent_; ++i) run_one(i);
  const PhaseTimer::Scope scope(context_.timer, Phase::waiting);
  context_.job.sum(std::span(records_).subspan(start));
  for (Index i = 0; i < count; ++i) known_[keys[i]] = start + i * width;
}

SolveReport Ledger::report(const Key& key) const {
  const double* record = &records_[known_.at(key)];
  return {Index(record[2]), Index(record[3]), record[4], record[5] != 0};
}

void Ledger::save(bool last) const {
  journal_.save(std::array{Journal::Entry{name_, context_.job.is_root() ? records_ : std::span<const double>{}}}, last);
}

}  // namespace aureole
