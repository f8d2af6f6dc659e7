#pragma once

#include <functional>
#include <map>

#include "jobs/checkpoint_store.hpp"
#include "parallel/context.hpp"
#include "solvers/driver.hpp"

namespace aureole {

/// Deals independent tasks out to groups of ranks and to threads, gives every rank all their results, and keeps those
/// for checkpoints. A task is named by two numbers, such as an orientation's angles.
class TaskPool {
 public:
  using Key = std::pair<double, double>;
  /// Tasks that are done together.
  using Bundle = std::vector<Key>;
  struct Entry {
    Key key;
    std::span<double> numbers;
    SolveReport report = {};
  };
  /// Fills the entries of a bundle, on the root of its group at least.
  using Task = std::function<void(std::span<Entry>, int lane)>;
  /// How a group shares its bundles among threads. Those of one lane run one after another.
  struct Lanes {
    int count = 1;
    bool fixed = false;  ///< Bundles go to the groups' lanes in turn, not to the first that is free.
  };
  using Progress = std::function<void(const Key&, Index done)>;

  /// Each task yields `size` numbers.
  TaskPool(const Context& context, CheckpointStore& checkpoints, std::string name, Index size, Lanes lanes, Task task);

  /// Cuts a list into even bundles of at most `width` tasks.
  static std::vector<Bundle> bundled(std::span<const Key> keys, Index width);

  /// Runs those of the tasks that are not yet done.
  void complete(std::vector<Bundle> bundles, const Progress& progress);
  std::span<const double> numbers(const Key& key) const {
    return std::span(records_).subspan(known_.at(key) + head, size_);
  }
  bool is_done(const Key& key) const { return known_.contains(key); }
  SolveReport report(const Key& key) const;
  void save(bool last) const;

 private:
  static constexpr Index head = 6;  // a record opens with its key, iterations, products, residual and convergence

  void run(std::span<const Bundle> bundles);

  const Context& context_;
  CheckpointStore& checkpoints_;
  std::string name_;
  Index size_;
  Lanes lanes_;
  Task task_;
  Index rounds_ = 2;  // bundles for each worker between two looks at the checkpoints
  std::vector<double> records_;
  std::map<Key, Index> known_;
};

}  // namespace aureole
