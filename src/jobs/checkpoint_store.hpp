#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/types.hpp"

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
  /// Part of a saved entry, cut to its length; empty if there is none.
  virtual std::vector<double> recall(const std::string& /*name*/, Range /*part*/) { return {}; }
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

}  // namespace aureole
