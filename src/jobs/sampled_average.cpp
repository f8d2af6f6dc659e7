#include "jobs/sampled_average.hpp"

#include <ranges>

#include "model/ladder.hpp"
#include "results/combine.hpp"
#include "results/convergence.hpp"
#include "results/error_budget.hpp"
#include "results/kriged_mean.hpp"

namespace aureole {
namespace {

/// Directions: at first, in the usual case, and at the usual bound on effort.
struct DirectionCounts {
  Index first, usual, most;
};
constexpr DirectionCounts for_mean{48, 128, 512}, for_correction{8, 16, 64};
/// A correction's samples on the coarser grid, where they take solves of their own.
constexpr Index solved_for_correction = 24;
/// The variance falls as this power of their number, and each step multiplies that by a factor between the other two.
constexpr double fall_of_variance = 1.5, least_growth = 1.2, most_growth = 4;
/// Each direction has only one speckle of backscatter. This is two of its standard deviations, over its mean.
constexpr double spread_of_backscatter = 1;
/// Of the tolerance: what the first grid's error may take, and that with a correction's. They add in quadrature.
constexpr double share_of_mean = 0.8, share_when_corrected = 0.88;

constexpr Index mean_place = -1;

Symmetry symmetry_in_use(const Problem& problem) {
  const bool is_used = problem.config.particle.symmetry != SymmetryUse::ignore && !problem.particle.granules;
  return is_used ? problem.particle.grid.symmetry : Symmetry::none();
}

/// The factor on the directions that divides the variance by this one.
double growth_for(double gain) { return std::pow(gain, 1 / fall_of_variance); }

bool is_cheaper(double directions, double exact_cost) { return 2 * directions < exact_cost; }

SolveReport solves_of_all(std::span<const Dataset> samples) {
  SolveReport solves;
  for (const Dataset& sample : samples) solves.absorb(solves_of(sample));
  return solves;
}

}  // namespace

bool SampledAverage::suits(const Problem& problem) {
  const Config& config = problem.config;
  // An extrapolation over grids would magnify the noise of their corrections.
  return config.light.average->automatic && config.light.beam.kind == BeamKind::plane && !config.wanted.t_matrix &&
         !config.wanted.gradient && Observables(config).are_sampled_from_far_field() &&
         convergence_of(config) == Convergence::fast;
}

SampledAverage::SampledAverage(Problem& problem, const AverageLadder& ladder, const AngleRule& alpha,
                               Dataset description)
    : problem_(problem),
      ladder_(ladder),
      alpha_(alpha),
      description_(std::move(description)),
      observables_(problem.config),
      symmetry_(symmetry_in_use(problem)) {}

std::vector<Dataset> SampledAverage::samples(OrientationMean& averager, Index count) {
  if (!directions_) directions_.emplace(symmetry_);
  std::vector<OrientationRule::Listed> listed;
  listed.reserve(count);
  for (const Vec3& n : directions_->first(count))
    listed.push_back({{0, std::acos(n.z) / degree, std::atan2(n.y, -n.x) / degree}, 1 / double(count)});
  std::vector<Dataset> samples = averager.each_of(listed);
  for (Dataset& sample : samples) impose_symmetries(sample);
  return samples;
}

/// A grid with other symmetries has other directions, and so must not find these samples.
DatasetPack::Key SampledAverage::key_of(Index sample) const {
  const auto& [mirror_x, mirror_y, mirror_z, quarter_turn] = symmetry_;
  return {-1 - int(mirror_x) - 2 * int(mirror_y) - 4 * int(mirror_z) - 8 * int(quarter_turn), double(sample)};
}

Index SampledAverage::kept_samples() const {
  Index count = 0;
  while (!ladder_.is_first && ladder_.kept.contains(key_of(count))) ++count;
  return count;
}

void SampledAverage::store(const Dataset& mean, std::span<const Dataset> samples) const {
  ladder_.kept.add(key_of(mean_place), mean);
  for (Index i = 0; i < std::min(std::ssize(samples), for_correction.most); ++i)
    ladder_.kept.add(key_of(i), samples[i]);
}

/// Adds the images of a sample's orientations: those in a mirror, and those with the light's path reversed. The second
/// leave S_ji = S_ij, with a minus sign if one index is 3.
void SampledAverage::impose_symmetries(Dataset& sample) const {
  const bool is_achiral = symmetry_.mirror_x || symmetry_.mirror_y || symmetry_.mirror_z;
  for (Array& array : sample.arrays) {
    if (is_achiral && array.name.starts_with("CD_term")) array.values = {0};
    if (array.name != "mueller") continue;
    for (std::size_t at = 0; at < array.values.size(); at += 16) {
      for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < i; ++j) {
          double &lower = array.values[at + 4 * i + j], &upper = array.values[at + 4 * j + i];
          const double sign = i == 2 || j == 2 ? -1 : 1;
          if (is_achiral && i / 2 != j / 2) lower = upper = 0;
          if (!problem_.particle.is_reciprocal()) continue;
          upper = (upper + sign * lower) / 2;
          lower = sign * upper;
        }
      }
    }
  }
}

/// Adds the terms' mean to a dataset, and its error to those that it has. For a ratio, a term counts by how a little of
/// it would move that ratio.
Dataset SampledAverage::estimate(const Dataset& mean, std::span<const Dataset> terms) {
  constexpr double little = 1e-4;
  const Index count = std::ssize(terms);
  Threads& threads = problem_.context.threads;
  const KrigedMean kriging(directions_.value().first(count), symmetry_, threads);
  Dataset results = mean;
  for (Array& array : results.arrays) array.errors.clear();
  for (const auto& [weight, term] : std::views::zip(kriging.weights(), terms)) add_weighted(results, weight, term);
  results.merge(description_);
  observables_.derive(results);

  std::vector<Dataset> moved(count, results);
  threads.for_each(count, [&](Index i) {
    add_weighted(moved[i], little, terms[i]);
    observables_.derive(moved[i]);
  });
  for (auto [number, array] : std::views::enumerate(results.arrays)) {
    if (array.rule != Rule::additive && array.rule != Rule::ratio) continue;
    const Array* before = mean.find(array.name);
    array.errors = before != nullptr ? before->errors : std::vector<double>{};
    array.errors.resize(array.values.size());
    threads.for_ranges(std::ssize(array.values), 16, [&](Range part) {
      std::vector<double> values(count);
      for (Index at = part.begin; at < part.end; ++at) {
        for (Index i = 0; i < count; ++i)
          values[i] = (moved[i].arrays[number].values[at] - moved[0].arrays[number].values[at]) / little;
        array.errors[at] = std::hypot(array.errors[at], kriging.error(values));
      }
    });
  }
  const double error = results.at("Cext").errors.front(), extinction = std::abs(results.value("Cext"));
  return with_average_error(std::move(results), error == 0 ? 0 : error / extinction);
}

std::optional<Dataset> SampledAverage::mean(double exact_cost, Observer& observer, CheckpointStore& checkpoints) {
  const Index kept = kept_samples();
  const bool corrects = kept > 0;
  const Dataset start = corrects ? ladder_.kept.at(key_of(mean_place)) : Dataset{};
  const DirectionCounts& counts = corrects ? for_correction : for_mean;
  const Index most =
      corrects ? kept : std::clamp(Index(ladder_.effort * double(counts.most)), counts.first, SpreadDirections::most);
  const double tolerance = problem_.config.refinement.value(), inherited = largest_use(start).tolerance_met();
  const double goal =
      (corrects ? share_when_corrected : share_of_mean) * std::max(tolerance, inherited / share_of_mean);
  // After a sampled mean, an exact one would show the first one's noise as an error of the grid.
  if (inherited > 0) exact_cost = std::numeric_limits<double>::infinity();
  const double expected = problem_.config.wanted.derived && !corrects
                              ? square(spread_of_backscatter / (local_leeway * goal))
                              : double(counts.usual) * growth_for(square(default_refinement / tolerance));
  if (!is_cheaper(std::max(expected, double(counts.first)), exact_cost)) return std::nullopt;

  const FarFieldSampler sampler(problem_, alpha_, nullptr);
  OrientationMean averager(problem_.context, sampler, problem_.concurrent_solves(), observer, checkpoints,
                           "directions");
  for (Index count = counts.first;;) {
    std::vector<Dataset> terms = samples(averager, count);
    solves_ = solves_of_all(terms);
    for (Index i = 0; i < count && corrects; ++i) add_weighted(terms[i], -1, ladder_.kept.at(key_of(i)));
    Dataset results = estimate(start, terms);
    results.merge(to_dataset(solves_));
    const double reached = largest_use(results).tolerance_met();
    const double growth = growth_for((square(reached) - square(inherited)) / (square(goal) - square(inherited)));
    const bool wants_more = growth > 1 && solves_.converged;
    if (wants_more && !is_cheaper(double(count) * (count < most ? growth - 1 : growth), exact_cost))
      return std::nullopt;
    if (!wants_more || count == most) {
      observer.changed_course(corrects ? fmt::format("corrected a coarser grid's mean from {} directions", count)
                                       : fmt::format("took the mean over {} directions of the beam", count));
      if (!corrects) store(results, terms);
      return results;
    }
    const double next = std::clamp(growth, least_growth, most_growth) * double(count);
    count = std::min(most, round_up(Index(next), for_correction.first));
  }
}

void SampledAverage::keep(const Dataset& exact, const TMatrix& t_matrix, double exact_cost, Observer& observer,
                          CheckpointStore& checkpoints) {
  if (!is_cheaper(double(for_correction.usual), exact_cost)) return;
  if (t_matrix.absorbs_by_direction()) {
    const FarFieldSampler sampler(problem_, alpha_, &t_matrix);
    Observer silent;
    CheckpointStore none;
    OrientationMean averager(problem_.context, sampler, problem_.context.threads.count(), silent, none, "");
    store(exact, samples(averager, for_correction.most));
  } else if (is_cheaper(2 * solved_for_correction, exact_cost)) {
    const FarFieldSampler sampler(problem_, alpha_, nullptr);
    OrientationMean averager(problem_.context, sampler, problem_.concurrent_solves(), observer, checkpoints,
                             "directions");
    const std::vector<Dataset> solved = samples(averager, solved_for_correction);
    solves_.absorb(solves_of_all(solved));
    store(exact, solved);
  }
}

}  // namespace aureole
