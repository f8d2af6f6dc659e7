#pragma once

#include <functional>

#include "jobs/checkpoint_store.hpp"
#include "parallel/context.hpp"

namespace aureole {

/// Deals independent tasks out to groups of ranks and to threads, gives every rank all their results, and keeps those
/// for checkpoints.
class TaskPool {
 public:
  using Key = DatasetPack::Key;
  /// Tasks that are done together.
  using Bundle = std::vector<Key>;
  /// Gives a result for each task of a bundle, on the root of its group at least.
  using Task = std::function<std::vector<Dataset>(const Bundle&, int lane)>;
  /// How a group shares its bundles among threads. Those of one lane run one after another.
  struct Lanes {
    int count = 1;
    bool fixed = false;  ///< Bundles go to the groups' lanes in turn, not to the first that is free.
  };
  /// Is told of the tasks that were just done.
  using Progress = std::function<void(std::span<const Key>)>;

  TaskPool(const Context& context, CheckpointStore& checkpoints, std::string name, Lanes lanes, Task task);

  /// Cuts a list into even bundles of at most `width` tasks.
  static std::vector<Bundle> bundled(std::span<const Key> keys, Index width);

  /// Runs those of the tasks that are not yet done. If a signal cuts some short, the others are saved.
  void complete(std::vector<Bundle> bundles, const Progress& progress);
  /// The owner may put a summary in the place of results, to save memory. It is then saved with the rest.
  DatasetPack& results() { return results_; }
  void save(bool last) const;

 private:
  /// False if a task was cancelled.
  bool run(std::span<const Bundle> bundles);
  void share(const DatasetPack& own);

  const Context& context_;
  CheckpointStore& checkpoints_;
  std::string name_;
  Lanes lanes_;
  Task task_;
  Index rounds_ = 2;  // bundles for each worker between two looks at the checkpoints
  DatasetPack results_;
};

}  // namespace aureole
