#pragma once

#include <set>

#include "jobs/simulation.hpp"
#include "model/size_scale.hpp"
#include "results/ensemble_mean.hpp"

namespace aureole {

/// The mean over sizes, shapes and realizations, at each point of a sweep if there is one. The members are solved in
/// rounds, each a sweep with two more variables. A round adds sizes where those before it leave the mean in doubt.
class EnsembleJob {
 public:
  /// Refuses what has no mean over particles.
  explicit EnsembleJob(Config whole);

  /// Null unless it is a sweep. Its particles have a typical size.
  const SweepPoints* points() const { return outer_.is_sweep() ? &points_ : nullptr; }
  /// The configuration of the most demanding member, on which the hardware and the angles are chosen.
  Config most_demanding() const;

  Dataset run(const Simulation& base, Observer& observer, CheckpointStore& checkpoints) const;

 private:
  /// One body: a shape of the mixture, by one seed.
  struct Kind {
    std::size_t shape;
    Index realization;
  };
  /// Places on the scale of sizes, by the numbers of SweepPoints::without_weights.
  using Places = std::map<Index, std::set<Index>>;
  /// The sweep that solves some places for every kind, and the key of each of its points among the members.
  struct Round {
    SweepPoints sweep;
    std::map<Index, DatasetPack::Key> keys;
  };

  Places first_places() const;
  Places finer_places(const Places& places, const Places& latest, const DatasetPack& members) const;
  Config sweep_of(const std::set<Index>& places) const;
  /// With `tolerance`, sizes of little weight are refined less.
  Round round_of(const Places& places, std::optional<double> tolerance) const;
  DatasetPack::Key key_of(Index line, std::size_t kind, Index place) const;
  std::vector<double> radii_of(const std::set<Index>& places) const;

  Dataset over_kinds(const Config& config, const std::function<Dataset(std::size_t kind)>& results_of) const;
  Dataset at_size(const Config& config, Index line, Index place, const DatasetPack& members) const;
  Dataset mean_at(Index point, const Places& places, const DatasetPack& members) const;
  Dataset table_of_sizes(const Places& places, const DatasetPack& members) const;

  Config outer_;
  SweepPoints points_;
  std::vector<Kind> kinds_;
  std::optional<SizeScale> scale_;
  std::map<Index, std::vector<Index>> lines_;  // the wanted points that share their particles
};

}  // namespace aureole
