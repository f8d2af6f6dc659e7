// Random orientation from a sample of the beam's directions, each with all turns about it. A large particle needs far
// fewer of those than it has spherical waves. The error is statistical, and directions are added until it is small
// enough.
//
// A finer grid changes each direction's results only a little. So its mean is that of a coarser grid, plus the mean
// change in a few directions.
#pragma once

#include "jobs/far_field_sampler.hpp"
#include "jobs/orientation_mean.hpp"
#include "observables/spread_directions.hpp"
#include "results/observable.hpp"

namespace aureole {

/// What joins the averages on the grids of a refinement.
struct AverageLadder {
  DatasetPack& kept;  ///< It goes into checkpoints. Keys that begin with a negative number are the average's.
  bool is_first;
  double effort;  ///< In units of the usual bound.
};

class SampledAverage {
 public:
  /// Whether the far field tells all that is wanted, and a refinement will state its errors.
  static bool suits(const Problem& problem);

  /// `alpha` has the turns about the beam, and `description` the arrays that need no solution.
  SampledAverage(Problem& problem, const AverageLadder& ladder, const AngleRule& alpha, Dataset description);

  /// The whole results, with their errors. None where an exact mean for `exact_cost` solves is the better buy.
  std::optional<Dataset> mean(double exact_cost, Observer& observer, CheckpointStore& checkpoints);
  /// Leaves an exact mean for finer grids to correct, unless they would take exact ones too.
  void keep(const Dataset& exact, const TMatrix& t_matrix, double exact_cost, Observer& observer,
            CheckpointStore& checkpoints);
  /// Those that these two have taken.
  const SolveReport& solves() const { return solves_; }

 private:
  std::vector<Dataset> samples(OrientationMean& averager, Index count);
  DatasetPack::Key key_of(Index sample) const;
  Index kept_samples() const;
  void store(const Dataset& mean, std::span<const Dataset> samples) const;
  void impose_symmetries(Dataset& sample) const;
  Dataset estimate(const Dataset& mean, std::span<const Dataset> terms);

  Problem& problem_;
  const AverageLadder& ladder_;
  const AngleRule alpha_;
  const Dataset description_;
  const Observables observables_;
  const Symmetry symmetry_;
  std::optional<SpreadDirections> directions_;
  SolveReport solves_;
};

}  // namespace aureole
