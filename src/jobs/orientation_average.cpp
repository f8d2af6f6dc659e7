#include "jobs/orientation_average.hpp"

#include "jobs/orientation_sampler.hpp"
#include "jobs/task_pool.hpp"
#include "system/block_solve.hpp"

namespace aureole {
namespace {

constexpr double automatic_tolerance = 1e-3;

/// Enough equally spaced angles for the mean of a trigonometric polynomial of this degree.
AngleRule resolving(double top) { return {.last_stage = std::max(2, int(std::ceil(std::log2(top + 1))))}; }

/// The degree in each Euler angle beyond which the Mueller matrix is negligible.
int mueller_degree(const Problem& problem) {
  return 4 * band_limit(problem.far_field.k * circumradius(problem.far_field.sampling), 1) + 4;
}

/// Stages are added until Cext settles, over no more than the orientations that the particle's rotations tell apart.
OrientationRule automatic_rule(const Problem& problem) {
  OrientationRule rule{resolving(mueller_degree(problem)),
                       AngleRule::polar(7, automatic_tolerance),
                       {.last_stage = 7, .tolerance = automatic_tolerance}};
  rule.beta.min_stage = rule.gamma.min_stage = 3;
  const Particle& particle = problem.particle;
  if (problem.config.particle.symmetry == SymmetryUse::ignore || particle.granules) return rule;
  const Symmetry& has = particle.grid.symmetry;
  const bool quarter_turn =
      has.quarter_turn && std::ranges::all_of(particle.indices, [](const CVec3& m) { return m.x == m.y; });
  rule.gamma.max = quarter_turn ? 90 : has.mirror_x && has.mirror_y ? 180 : 360;
  if (has.mirror_z && (has.mirror_x || has.mirror_y)) rule.beta.max = 90;
  if (quarter_turn) rule.gamma.min_stage = 2;
  return rule;
}

/// The solves that a rule will probably take. An adaptive one stops at about two nodes for each period of Cext.
double expected_solves(const Problem& problem, const OrientationRule& rule) {
  if (!rule.listed.empty()) return 2 * double(rule.listed.size());
  const double periods = problem.far_field.k * circumradius(problem.far_field.sampling) + 2;
  const auto nodes = [&](const AngleRule& angle) {
    const double settled = std::max(std::ldexp(1, angle.min_stage), 4 * periods * (angle.max - angle.min) / 360);
    return angle.tolerance > 0 ? std::min(double(angle.nodes()), settled) : double(angle.nodes());
  };
  return 2 * nodes(rule.beta) * nodes(rule.gamma);
}

bool modes_apply(const Problem& problem) {
  return problem.config.light.beam.kind == BeamKind::plane && !problem.plan.polarizability.depends_on_direction() &&
         !problem.far_field.integrates_voxels && problem.config.solver.initial_files.empty();
}

class Averager {
 public:
  Averager(Problem& problem, const OrientationRule& rule, const TMatrix* modal, Observer& observer,
           CheckpointStore& checkpoints)
      : problem_(problem),
        rule_(rule),
        sampler_(problem, rule.alpha, modal),
        observer_(observer),
        modal_(modal),
        pool_(problem.context, modal != nullptr ? no_checkpoints_ : checkpoints, "orientations", sampler_.size(),
              {modal != nullptr ? problem.context.threads.count() : problem.concurrent_solves()},
              [this](std::span<TaskPool::Entry> entries, int /*lane*/) { sample(entries); }) {
    if (modal != nullptr) result_.solves = modal->solves();
  }

  Result by_list(bool saves_last) {
    std::vector<TaskPool::Key> keys;
    for (std::size_t i = 0; i < rule_.listed.size(); ++i) keys.emplace_back(double(i), 0);
    Values mean(sampler_.size());
    for (auto listed = rule_.listed.begin(); const Values& values : evaluate(keys)) {
      mean += listed->weight * values;
      result_.orientations.push_back({listed++->orientation, OrientationSampler::by_polarization(values)});
    }
    if (saves_last) pool_.save(true);
    return finish(mean);
  }

  Result by_romberg(bool saves_last) {
    const OrientationRule& rule = rule_;
    // At the poles gamma turns the particle about the same axis as alpha.
    const auto at_pole = [&](Index node) {
      return !rule.beta.is_point() && rule.alpha.max - rule.alpha.min == 360 &&
             std::fmod(rule.beta.angle(node), 180) == 0;
    };
    const auto keys_of = [&](std::span<const NodePair> nodes) {
      std::vector<TaskPool::Key> keys;
      for (const auto [outer, inner] : nodes) keys.emplace_back(rule.beta.angle(outer), rule.gamma.angle(inner));
      return keys;
    };
    const Mean2d average = mean_over_two_angles(
        rule.beta, rule.gamma, [&](auto nodes) { return evaluate(keys_of(nodes)); }, at_pole,
        [&](auto nodes) { complete(keys_of(nodes)); });
    if (saves_last) pool_.save(true);
    result_.quadratures.push_back({"_orient_avg", {rule.beta, rule.gamma, average.report}});
    result_.average_error = average.report.relative_error;
    if (!average.report.converged && rule.beta.tolerance > 0) {
      result_.warnings.push_back(
          fmt::format("the orientation average has a relative error of {:.2g}, above its tolerance of {:g}",
                      average.report.relative_error, rule.beta.tolerance));
    }
    return finish(average.mean);
  }

  /// A product rule that is exact for functions of this degree, over the ranges that symmetry leaves in `rule_`.
  Result by_gauss(int top) {
    const Index turns = Index(top * rule_.gamma.max / 360) + 1;
    const bool halved = rule_.beta.max == 90;
    const std::vector<Node> rings = gauss_rule(halved ? top / 4 * 2 + 2 : top / 2 + 1);
    std::vector<TaskPool::Key> keys;
    std::vector<double> weights;
    for (const auto [half_cosine, weight] : std::span(rings).subspan(halved ? rings.size() / 2 : 0)) {
      for (Index turn = 0; turn < turns; ++turn) {
        keys.emplace_back(std::acos(2 * half_cosine) / degree, rule_.gamma.max * double(turn) / double(turns));
        weights.push_back((halved ? 2 : 1) * weight / double(turns));
      }
    }
    Values mean(sampler_.size());
    for (auto weight = weights.begin(); const Values& values : evaluate(keys)) mean += *weight++ * values;
    result_.average_error = 0;
    return finish(mean);
  }

 private:
  /// A key is beta and gamma, or a number in the list.
  Orientation orientation(const TaskPool::Key& key) const {
    return rule_.listed.empty() ? Orientation{0, key.first, key.second} : rule_.listed[Index(key.first)].orientation;
  }

  void sample(std::span<TaskPool::Entry> entries) const {
    std::vector<Orientation> orientations;
    for (const TaskPool::Entry& entry : entries) orientations.push_back(orientation(entry.key));
    for (auto entry = entries.begin(); const auto& [values, report] : sampler_.sample(orientations, width_)) {
      std::ranges::copy(values, entry->numbers.begin());
      entry++->report = report;
    }
  }

  void complete(std::vector<TaskPool::Key> keys) {
    std::erase_if(keys, [&](const TaskPool::Key& key) { return pool_.is_done(key); });
    const bool one_matrix = modal_ == nullptr && !problem_.plan.polarizability.depends_on_direction();
    width_ = one_matrix ? block_width(problem_, 2 * std::ssize(keys)) : 1;
    pool_.complete(TaskPool::bundled(keys, std::max<Index>(1, width_ / 2)), [&](const TaskPool::Key& key, Index done) {
      if (modal_ != nullptr) return;
      observer_.orientation_done(orientation(key));
      observer_.progressed(double(done) / double(rule_.max_orientations()));
    });
  }

  std::vector<Values> evaluate(const std::vector<TaskPool::Key>& keys) {
    complete(keys);
    std::vector<Values> values;
    for (const TaskPool::Key& key : keys) {
      result_.solves.absorb(pool_.report(key));
      values.emplace_back(pool_.numbers(key).data(), sampler_.size());
    }
    return values;
  }

  Result finish(const Values& mean) {
    sampler_.report(mean, result_);
    observer_.cross_sections(result_.cross_sections.back());
    return std::move(result_);
  }

  const Problem& problem_;
  const OrientationRule& rule_;
  OrientationSampler sampler_;
  Observer& observer_;
  const TMatrix* modal_;
  CheckpointStore no_checkpoints_;
  TaskPool pool_;
  Index width_ = 1;
  Result result_;
};

}  // namespace

Result run_orientation_average(Problem& problem, Observer& observer, CheckpointStore& checkpoints) {
  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  const Config& config = problem.config;
  const bool automatic = config.light.average.value().automatic;
  const OrientationRule rule = automatic ? automatic_rule(problem) : *config.light.average;
  std::optional<WaveBasis> modes;
  std::optional<TMatrix> modal;
  const double solves = expected_solves(problem, rule),
               size = problem.far_field.k * circumradius(problem.far_field.sampling);
  // There are at least 2 x^2 modes that matter. The exact average that they give is worth some extra solves.
  const double affordable = automatic ? 2 * solves : solves;
  if (config.wanted.t_matrix || (modes_apply(problem) && 2 * square(size) < affordable)) modes.emplace(problem);
  const bool answers = modes && modes_apply(problem) && TMatrix::fits(problem, *modes) &&
                       (automatic || TMatrix::can_absorb_by_direction(problem, *modes));
  if (config.wanted.t_matrix || (answers && modes->cost() < affordable)) {
    observer.changed_course(fmt::format("solving for {} spherical waves, up to degree {}", modes->waves().count(),
                                        modes->waves().degree()));
    modal.emplace(problem, *modes, answers && !automatic, observer, checkpoints);
  }
  Averager averager(problem, rule, modal && answers ? &*modal : nullptr, observer, checkpoints);
  Result result = modal && answers && automatic
                      ? averager.by_gauss(std::max(2 * modal->degree(), mueller_degree(problem)))
                  : rule.listed.empty() ? averager.by_romberg(checkpoints.wants_last())
                                        : averager.by_list(checkpoints.wants_last());
  if (modal && !answers) result.solves.absorb(modal->solves());
  if (config.wanted.t_matrix) result.t_matrix = modal->t_matrix();
  return result;
}

}  // namespace aureole
