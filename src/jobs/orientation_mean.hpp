#pragma once

#include "jobs/observer.hpp"
#include "jobs/orientation_sampler.hpp"
#include "jobs/task_pool.hpp"

namespace aureole {

/// The mean of a sampler's results over beta and gamma, or over a list of orientations.
class OrientationMean {
 public:
  /// `lanes` threads take orientations of their own. `name` is that of its entry in a checkpoint.
  OrientationMean(const Context& context, const OrientationSampler& sampler, int lanes, Observer& observer,
                  CheckpointStore& checkpoints, const std::string& name);

  /// By the rule's list, or else by ADDA's Romberg scheme on its angles.
  Dataset by_rule(const OrientationRule& rule);
  /// By a product rule that is exact for functions of this degree, over the ranges of beta and gamma in `rule`.
  Dataset by_gauss(const OrientationRule& rule, int top);
  /// The samples themselves. A later call's list must begin with this one, whose samples are not taken again.
  std::vector<Dataset> each_of(std::span<const OrientationRule::Listed> listed);

 private:
  Dataset by_romberg(const OrientationRule& rule);
  Dataset by_list(std::span<const OrientationRule::Listed> listed, bool keeps_rows);
  Orientation orientation(const TaskPool::Key& key) const;
  void complete(std::vector<TaskPool::Key> keys, Index expected);

  const OrientationSampler& sampler_;
  Observer& observer_;
  CheckpointStore& checkpoints_;
  std::span<const OrientationRule::Listed> listed_;
  Index part_;  // of a list, that is held at once
  Index width_ = 1, done_ = 0;
  TaskPool pool_;
};

/// Adds the array average_error.
Dataset with_average_error(Dataset mean, double relative_error);

/// For a list, the arrays of this prefix have each orientation's angles and cross sections.
inline constexpr std::string_view orientation_prefix = "orientation_";

}  // namespace aureole
