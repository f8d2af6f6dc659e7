// Means over one or two angles by ADDA's Romberg scheme, whose nodes and stopping rule fix its results.
#pragma once

#include <functional>
#include <span>
#include <valarray>
#include <vector>

#include "core/types.hpp"

namespace aureole {

using Values = std::valarray<double>;

/// Stage n has 2^n + 1 equally spaced nodes. Nodes are numbered as in the last stage.
struct AngleRule {
  double min = 0, max = 360;  ///< In degrees.
  int min_stage = 2, last_stage = 5;
  double tolerance = 0;
  bool ends_equivalent = true, periodic = true;
  bool uniform_in_cosine = false;  ///< As for a polar angle; the nodes then run from max to min.

  static AngleRule polar(int last_stage, double tolerance) {
    return {0, 180, 2, last_stage, tolerance, false, false, true};
  }

  bool is_point() const { return min == max; }
  Index nodes() const { return is_point() ? 1 : (Index{1} << last_stage) + (ends_equivalent ? 0 : 1); }
  double angle(Index node) const;
  /// Those of the stages that are taken whatever the values are.
  std::vector<Index> certain_nodes() const;
};

/// The mean over one angle, stage by stage. Element 0 of the values decides when to stop.
class Romberg {
 public:
  explicit Romberg(const AngleRule& rule) : rule_(rule) {}

  /// The nodes that the next stage adds; none once it has stopped.
  std::vector<Index> wanted() const;
  /// Takes the sum of the values at those nodes, and the sum of the errors in their element 0.
  void add(const Values& sum, double error_sum = 0);

  const Values& mean() const { return mean_; }
  const Values& error() const { return error_; }
  double relative_error() const { return mean_[0] == 0 ? 0 : (error_[0] + inherited_error_) / std::abs(mean_[0]); }
  bool converged() const { return rule_.is_point() || relative_error() < rule_.tolerance; }

 private:
  AngleRule rule_;
  int stage_ = -1;
  std::vector<Values> trapezoid_, midpoint_;  // the latest rows of the two Richardson tableaux
  Values mean_, error_, next_trapezoid_;
  double inherited_error_ = 0;
};

/// The last stage's mean and error, whatever the tolerance.
Romberg complete_mean(AngleRule rule, const std::function<Values(Index node)>& value);

struct NodePair {
  Index outer, inner;
  friend auto operator<=>(const NodePair&, const NodePair&) = default;
};

struct RombergReport {
  Index evaluations = 0, unconverged_inner = 0;
  double relative_error = 0;
  bool converged = false;
};

struct Mean2d {
  Values mean;
  RombergReport report;
};

/// Gives the values at many nodes at once, so that they may be computed together.
using BatchIntegrand = std::function<std::vector<Values>(std::span<const NodePair>)>;

/// Is told of nodes that several later batches will want.
using Forecast = std::function<void(std::span<const NodePair>)>;

/// At the outer nodes where `is_degenerate` holds, the first inner node stands for all.
Mean2d mean_over_two_angles(const AngleRule& outer, const AngleRule& inner, const BatchIntegrand& integrand,
                            const std::function<bool(Index outer_node)>& is_degenerate = {},
                            const Forecast& forecast = {});

}  // namespace aureole
