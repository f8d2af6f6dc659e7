#include "jobs/orientation_average.hpp"

#include "jobs/far_field_sampler.hpp"
#include "jobs/orientation_mean.hpp"
#include "jobs/sampled_average.hpp"
#include "jobs/solution_sampler.hpp"
#include "results/combine.hpp"
#include "results/convergence.hpp"

namespace aureole {
namespace {

/// Enough equally spaced angles for the mean of a trigonometric polynomial of this degree.
AngleRule resolving(double top) { return {.last_stage = std::max(2, int(std::ceil(std::log2(top + 1))))}; }

double size_parameter(const Problem& problem) { return problem.far_field.k * circumradius(problem.far_field.sampling); }

/// The degree in each Euler angle beyond which the Mueller matrix is negligible.
int mueller_degree(const Problem& problem) { return 4 * band_limit(size_parameter(problem), 1) + 4; }

/// The same for the intensity in and around the particle, or for forces. Only the incident wave then turns.
int near_field_degree(const Problem& problem) {
  double reach = size_parameter(problem);
  for (const Vec3& point : problem.config.wanted.near_field.points)
    reach = std::max(reach, 2 * pi * length(point) / problem.config.light.wavelength);
  constexpr double digits = 2;
  return band_limit(size_parameter(problem), digits) + band_limit(reach, digits) + 2;
}

/// Stages are added until Cext settles, over no more than the orientations that the particle's rotations tell apart.
OrientationRule automatic_rule(const Problem& problem) {
  constexpr double share_of_budget = 0.1;
  const double tolerance = share_of_budget * problem.config.refinement.value_or(default_refinement);
  OrientationRule rule{
      resolving(mueller_degree(problem)), AngleRule::polar(7, tolerance), {.last_stage = 7, .tolerance = tolerance}};
  rule.beta.min_stage = rule.gamma.min_stage = 3;
  const Particle& particle = problem.particle;
  if (problem.config.particle.symmetry == SymmetryUse::ignore || particle.granules) return rule;
  const Symmetry& has = particle.grid.symmetry;
  if (has.mirror_x && has.mirror_y) rule.gamma.max = 180;
  if (has.mirror_z && (has.mirror_x || has.mirror_y)) rule.beta.max = 90;
  if (has.quarter_turn) {
    rule.gamma.max = 90;
    rule.gamma.min_stage = 2;
  }
  return rule;
}

/// The solves that a rule will probably take. An adaptive one stops at about two nodes for each period of Cext.
double expected_solves(const Problem& problem, const OrientationRule& rule) {
  if (!rule.listed.empty()) return 2 * double(rule.listed.size());
  const double periods = size_parameter(problem) + 2;
  const auto nodes = [&](const AngleRule& angle) {
    const double settled = std::max(std::ldexp(1, angle.min_stage), 4 * periods * (angle.max - angle.min) / 360);
    return angle.tolerance > 0 ? std::min(double(angle.nodes()), settled) : double(angle.nodes());
  };
  return 2 * nodes(rule.beta) * nodes(rule.gamma);
}

/// Whether spherical waves are solved for, how, and to what end.
class WaveRoute {
 public:
  WaveRoute(Problem& problem, const OrientationRule& rule);
  WaveRoute(const WaveRoute&) = delete;
  WaveRoute& operator=(const WaveRoute&) = delete;

  /// Whether they stand in for the orientations' own solves.
  bool answers() const { return answers_; }
  /// Of that, in solves of a plane wave.
  double cost() const {
    if (!answers_) return std::numeric_limits<double>::infinity();
    return reciprocal_ ? reciprocal_->cost() : basis_.value().cost();
  }
  /// None if it neither answers nor is to be stored. It may turn out not to answer after all.
  std::optional<TMatrix> t_matrix(Observer& observer, CheckpointStore& checkpoints);

 private:
  Problem& problem_;
  std::optional<WaveBasis> basis_;
  std::optional<ReciprocalWaves> reciprocal_;  // if rough solutions will do
  bool answers_ = false;
};

WaveRoute::WaveRoute(Problem& problem, const OrientationRule& rule) : problem_(problem) {
  const Config& config = problem.config;
  const bool automatic = config.light.average->automatic, stored = config.wanted.t_matrix;
  const bool can_answer = config.light.beam.kind == BeamKind::plane && !problem.far_field.integrates_voxels &&
                          config.solver.initial_files.empty();
  // The exact average that waves give is worth some extra solves. There are at least 2 x^2 waves that matter.
  const double affordable = (automatic ? 2 : 1) * expected_solves(problem, rule);
  const double fewest = 2 * square(size_parameter(problem));
  constexpr double cheapest_rough_solve = 0.05;
  const bool may_be_rough =
      problem.context.job.all(ReciprocalWaves::stored_bytes(problem, fewest) < problem.spare_bytes);
  if (!stored && !(can_answer && fewest * (may_be_rough ? cheapest_rough_solve : 1) < affordable)) return;
  const WaveBasis& basis = basis_.emplace(problem);
  if (!can_answer || !TMatrix::fits(problem, basis)) return;
  if (const auto waves = ReciprocalWaves::if_possible(problem, basis, !automatic); waves && waves->cost() < affordable)
    reciprocal_.emplace(*waves);
  answers_ = reciprocal_ ||
             (!problem.plan.polarizability.depends_on_direction() &&
              (automatic || TMatrix::can_absorb_by_direction(problem, basis)) && (stored || basis.cost() < affordable));
}

std::optional<TMatrix> WaveRoute::t_matrix(Observer& observer, CheckpointStore& checkpoints) {
  if (!answers_ && !problem_.config.wanted.t_matrix) return std::nullopt;
  const WaveBasis& basis = basis_.value();
  observer.changed_course(
      fmt::format("solving for {} spherical waves, up to degree {}", basis.waves().count(), basis.waves().degree()));
  if (!reciprocal_)
    return TMatrix(problem_, basis, answers_ && !problem_.config.light.average->automatic, observer, checkpoints);
  ReciprocalWaves::Answer answer = reciprocal_->solve(observer, checkpoints);
  answers_ = answer.holds;
  if (!answers_)
    observer.changed_course("the waves' answers vary too much with the polarizability; solving for each orientation");
  return TMatrix(problem_, basis, std::move(answer));
}

/// With no solves left, there is nothing to report or to save.
Dataset mean_from_waves(Problem& problem, const OrientationRule& rule, const TMatrix& t_matrix) {
  const FarFieldSampler sampler(problem, rule.alpha, &t_matrix);
  Observer silent;
  CheckpointStore none;
  OrientationMean averager(problem.context, sampler, problem.context.threads.count(), silent, none, "orientations");
  if (!problem.config.light.average->automatic) return averager.by_rule(rule);
  return averager.by_gauss(rule, std::max(2 * t_matrix.degree(), mueller_degree(problem)));
}

Dataset mean_from_solves(Problem& problem, const OrientationRule& rule, Observer& observer,
                         CheckpointStore& checkpoints) {
  const FarFieldSampler sampler(problem, rule.alpha, nullptr);
  return OrientationMean(problem.context, sampler, problem.concurrent_solves(), observer, checkpoints, "orientations")
      .by_rule(rule);
}

/// `left` loses the observables that the waves give besides.
Dataset average_far_field(Problem& problem, const OrientationRule& rule, WaveRoute& waves, SampledAverage* sampled,
                          std::optional<Observables>& left, Observer& observer, CheckpointStore& checkpoints) {
  const std::optional<TMatrix> t_matrix = waves.t_matrix(observer, checkpoints);
  Dataset mean = waves.answers() ? mean_from_waves(problem, rule, t_matrix.value())
                                 : mean_from_solves(problem, rule, observer, checkpoints);
  if (!t_matrix) return mean;
  if (waves.answers() && problem.config.light.average->automatic && !problem.config.light.jones) {
    mean.merge(t_matrix->means());
    left.emplace(left->summed_over_waves(false));
  }
  if (sampled != nullptr && waves.answers()) {
    sampled->keep(mean, *t_matrix, waves.cost(), observer, checkpoints);
    add_solves(mean, sampled->solves());
  }
  add_solves(mean, t_matrix->solves());
  if (problem.config.wanted.t_matrix) mean.merge(t_matrix->to_dataset());
  return mean;
}

/// Fields and handed light tell apart the orientations that are alike in the far field, so no symmetry is used here.
Dataset average_the_rest(Problem& problem, const Observables& observables, const OrientationRule& rule,
                         Observer& observer, CheckpointStore& checkpoints) {
  const SolutionSampler sampler(problem, observables, rule.alpha);
  OrientationMean averager(problem.context, sampler, problem.concurrent_solves(), observer, checkpoints, "solutions");
  if (!problem.config.light.average->automatic) return averager.by_rule(rule);
  return averager.by_gauss({}, observables.resolve_azimuth() ? mueller_degree(problem) : near_field_degree(problem));
}

}  // namespace

Dataset run_orientation_average(Problem& problem, const AverageLadder* ladder, Observer& observer,
                                CheckpointStore& checkpoints) {
  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  const OrientationRule& given = problem.config.light.average.value();
  const std::optional<OrientationRule> chosen = given.automatic ? std::optional(automatic_rule(problem)) : std::nullopt;
  const OrientationRule& rule = chosen ? *chosen : given;
  const Observables observables(problem.config);

  Dataset results = observables.describe(problem);
  gather_voxels(results, problem.context.ranks);
  WaveRoute waves(problem, rule);
  std::optional<SampledAverage> sampled;
  if (ladder != nullptr && SampledAverage::suits(problem)) {
    sampled.emplace(problem, *ladder, rule.alpha, results);
    if (std::optional<Dataset> mean = sampled->mean(waves.cost(), observer, checkpoints)) {
      results.merge(std::move(*mean));
      return results;
    }
  }
  std::optional left(observables);
  results.merge(average_far_field(problem, rule, waves, sampled ? &*sampled : nullptr, left, observer, checkpoints));
  if (!left->are_sampled_from_far_field()) {
    Dataset rest = average_the_rest(problem, left->beyond_far_field(), rule, observer, checkpoints);
    add_solves(results, solves_of(rest));
    // A cone's Csca takes the place of the whole; in all else that both have, the far field's values stand.
    const auto is_known = [&](const Array& array) {
      const Array* known = results.find(array.name);
      return known != nullptr && !(problem.config.wanted.sphere && array.name.starts_with("Csca"));
    };
    rest.erase_if(is_known);
    results.merge(std::move(rest));
  }
  observables.derive(results);
  return results;
}

}  // namespace aureole
