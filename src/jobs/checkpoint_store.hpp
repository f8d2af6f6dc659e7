#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "results/dataset_pack.hpp"

namespace aureole {

/// Where a run keeps the progress that another may resume from. This base class keeps nothing. Calls are collective.
class CheckpointStore {
 public:
  /// An entry's numbers are those that the ranks give, in rank order.
  struct Entry {
    std::string name;
    std::span<const double> numbers;
  };

  virtual ~CheckpointStore() = default;
  /// Part of an entry of the checkpoint that the run resumed from, cut to its length; empty if there is none.
  virtual std::vector<double> recall(const std::string& /*name*/, Range /*part*/) { return {}; }
  /// What PackEntries saved under this name.
  virtual DatasetPack recall_pack(const std::string& name) {
    constexpr Range whole{0, std::numeric_limits<Index>::max()};
    return {recall(name + " index", whole), recall(name, whole)};
  }
  /// Whether a checkpoint is wanted now.
  virtual bool is_due() { return false; }
  /// Whether a signal has asked this rank to stop. Not collective, and any thread may ask.
  virtual bool is_signalled() const { return false; }
  /// Whether one is planned for some time, or for the end of the run.
  virtual bool is_planned() const { return false; }
  virtual bool wants_last() const { return false; }
  /// Replaces the checkpoint. Unless it is the last, this may end the run by throwing.
  virtual void save(std::span<const Entry> /*entries*/, bool /*last*/) {}
};

/// For a part of a run that keeps nothing. A signal ends it with Cancelled, and the run may then save what it has.
class Unsaved final : public CheckpointStore {
 public:
  explicit Unsaved(const CheckpointStore& run) : run_(run) {}
  bool is_signalled() const override { return run_.is_signalled(); }

 private:
  const CheckpointStore& run_;
};

/// A pack that all ranks have, as entries of a checkpoint. The pack must outlive them.
class PackEntries {
 public:
  PackEntries(const std::string& name, const DatasetPack& pack, bool is_root)
      : index_(is_root ? pack.index() : std::vector<double>{}),
        entries_{{name + " index", index_}, {name, is_root ? pack.numbers() : std::span<const double>{}}} {}
  PackEntries(const PackEntries&) = delete;
  PackEntries& operator=(const PackEntries&) = delete;

  const std::vector<CheckpointStore::Entry>& entries() const { return entries_; }

 private:
  std::vector<double> index_;
  std::vector<CheckpointStore::Entry> entries_;
};

}  // namespace aureole
