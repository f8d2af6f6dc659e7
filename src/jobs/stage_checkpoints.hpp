#pragma once

#include <functional>

#include "jobs/checkpoint_store.hpp"

namespace aureole {

/// Keeps the progress of one stage of a job, such as a grid, under names of its own, together with the results of the
/// finished stages.
class StageCheckpoints : public CheckpointStore {
 public:
  StageCheckpoints(CheckpointStore& run, std::string prefix, std::string name, const DatasetPack& finished,
                   bool is_root)
      : run_(run), prefix_(std::move(prefix)), name_(std::move(name)), finished_(finished), is_root_(is_root) {}

  std::vector<double> recall(const std::string& name, Range part) override { return run_.recall(prefix_ + name, part); }
  bool is_due() override { return run_.is_due(); }
  bool is_signalled() const override { return run_.is_signalled(); }
  bool is_planned() const override { return run_.is_planned(); }
  bool wants_last() const override { return run_.wants_last(); }
  void save(std::span<const Entry> own, bool last) override {
    if (before_saving) before_saving();
    const PackEntries finished(name_, finished_, is_root_);
    std::vector<Entry> entries = finished.entries();
    for (const auto& [name, numbers] : own) entries.push_back({prefix_ + name, numbers});
    run_.save(entries, last);
  }

  /// For an owner that adds its results to the finished ones only when they are needed there.
  std::function<void()> before_saving;

 private:
  CheckpointStore& run_;
  std::string prefix_, name_;  // the second is that of the finished results
  const DatasetPack& finished_;
  bool is_root_;
};

}  // namespace aureole
