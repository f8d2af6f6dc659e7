#include "jobs/ensemble.hpp"

#include <map>
#include <ranges>

#include "jobs/stage_checkpoints.hpp"
#include "jobs/sweep.hpp"
#include "results/combine.hpp"
#include "results/convergence.hpp"
#include "results/ensemble_mean.hpp"
#include "results/error_budget.hpp"
#include "shapes/random_shape.hpp"

namespace aureole {
namespace {

void check_ensemble(const Config& config) {
  const auto& sizes = config.ensemble.sizes;
  const auto& realizations = config.ensemble.realizations;
  const ParticleConfig& particle = config.particle;
  const WantedResults& wanted = config.wanted;
  const std::initializer_list<std::pair<bool, std::string_view>> exclusions{
      {wanted.stores_fields(), "fields at voxels or points, which belong to one body"},
      {wanted.t_matrix || wanted.amplitude, "a T-matrix or amplitudes, whose phases have no mean over particles"},
      {wanted.mie, "-mie, which is for one sphere"},
      {particle.periods.has_value(), "a period, which repeats one body"},
      {!config.light.beam.files.empty() || !config.solver.initial_files.empty(), "fields read from files for one grid"},
      {sizes && (config.light.beam.kind == BeamKind::dipole || wanted.image.kind),
       "a dipole source or an image, which see one particle at a time"},
      {sizes && (particle.grid.size || particle.grid.equivalent_radius), "-size or -eq_rad"}};
  for (const auto& [holds, what] : exclusions) {
    if (holds) throw Error("{} cannot be used with {}", sizes ? "-size_dist" : "-realizations", what);
  }
  if (realizations && !particle.shape.draw && !particle.granules)
    throw Error("-realizations needs a random shape, or -granul");
  if (realizations && *realizations < 2) throw Error("-realizations: give at least 2");
}

/// Keeps the members' results, which are not yet the run's.
class MemberObserver final : public Observer {
 public:
  MemberObserver(Observer& run, DatasetPack& members, int level) : run_(run), members_(members), level_(level) {}

  void point_done(Index point, const std::function<Dataset()>& results) override {
    done_.emplace_back(point, results());
  }
  /// Each level is taken for half of the work that is left.
  void progressed(double fraction) override { run_.progressed(1 - std::ldexp(2 - fraction, -level_)); }

  /// Until the level ends, its own sweep puts its points into checkpoints.
  void finish() {
    for (const auto& [point, results] : done_) members_.add({double(level_), double(point)}, results);
  }

 private:
  Observer& run_;
  DatasetPack& members_;
  int level_;
  std::vector<std::pair<Index, Dataset>> done_;
};

}  // namespace

/// The results of the levels that are done.
class EnsembleJob::Members {
 public:
  /// `family_size` points of a sweep, its sizes and wavelengths, come after the ensemble's variables.
  Members(DatasetPack done, Index realizations, Index family_size)
      : pack(std::move(done)), realizations_(realizations), family_size_(family_size) {}

  void add_level(int level, const std::vector<double>& radii) {
    for (const auto& [number, radius] : std::views::enumerate(radii))
      places_[radius] = {level, number, std::ssize(radii)};
  }

  Dataset at(Index point, Index realization, double radius) const {
    const auto [level, number, count] = places_.at(radius);
    const Index member = (point / family_size_ * realizations_ + realization) * count + number;
    Dataset results = pack.at({double(level), double(member * family_size_ + point % family_size_)});
    if (!results.contains("Cext")) throw Error("a particle of the ensemble failed: {}", results.warnings.at(0));
    return results;
  }

  DatasetPack pack;

 private:
  struct Place {
    int level;
    Index number, count;
  };
  Index realizations_, family_size_;
  std::map<double, Place> places_;  // by radius
};

EnsembleJob::EnsembleJob(Config whole)
    : outer_(std::move(whole)), realizations_(outer_.ensemble.realizations.value_or(1)) {
  check_ensemble(outer_);
  // A sweep leaves out the scattering matrices unless it is asked for them.
  if (!outer_.is_sweep()) outer_.wanted.matrices_given = true;
  const std::optional<SizeDistribution>& sizes = outer_.ensemble.sizes;
  if (!sizes) return;
  std::optional<double>& typical = outer_.particle.grid.equivalent_radius;
  typical = sizes->bins.empty() ? std::sqrt(sizes->least * sizes->greatest) : sizes->bins.back().radius;
  const SweepPoints points(outer_);
  constexpr Index most_samples = 32;
  std::vector<Config> samples{points.at(points.size() - 1)};
  for (Index point = 0; point + 1 < points.size(); point += ceil_div(points.size(), most_samples))
    samples.push_back(points.at(point));
  rule_.emplace(*sizes, samples);
}

std::vector<double> EnsembleJob::new_radii(int level) const {
  if (!rule_) return {0};
  const std::vector<SizeDistribution::Bin> bins = rule_->bins(level);
  std::vector<double> radii;
  for (std::size_t i = level == 1 ? 0 : 1; i < bins.size(); i += level == 1 ? 1 : 2) radii.push_back(bins[i].radius);
  return radii;
}

SweepPoints EnsembleJob::members_of(int level, std::optional<double> tolerance) const {
  Config config = outer_;
  if (config.ensemble.realizations) {
    const auto numbers = std::views::iota(Index{1}, realizations_ + 1) | std::ranges::to<std::vector<double>>();
    config.sweep.add("realization", numbers, [](Config& own, double number) {
      own.particle.seed = own.particle.seed.value_or(default_shape_seed) + std::uint64_t(number) - 1;
    });
  }
  if (rule_) {
    config.sweep.add("member's radius", new_radii(level), [rule = *rule_, tolerance](Config& own, double radius) {
      constexpr double loosest = 0.1;
      own.particle.grid.equivalent_radius = radius;
      if (!tolerance) return;
      const double wanted = own.refinement.value_or(*tolerance);
      own.refinement = std::max(wanted, std::min(wanted * rule.leeway(radius), loosest));
    });
  }
  return SweepPoints(std::move(config));
}

Config EnsembleJob::most_demanding() const {
  const SweepPoints members = members_of(1, std::nullopt);
  Config config = members.at(members.most_demanding());
  config.sweep_points = members.size();
  return config;
}

Dataset EnsembleJob::mean_at(Index point, int level, const Members& members, const Config& config) const {
  std::vector<Dataset> by_realization;
  EnsembleMean whole(config);
  for (Index realization = 0; realization < realizations_; ++realization) {
    EnsembleMean over_sizes(config);
    for (const auto& [radius, share] : rule_ ? rule_->bins(level) : std::vector{SizeDistribution::Bin{0, 1}})
      over_sizes.add(share, members.at(point, realization, radius));
    whole.add(1 / double(realizations_), by_realization.emplace_back(over_sizes.results()));
  }
  Dataset results = whole.results();
  if (realizations_ > 1) add_scatter(results, by_realization);
  return results;
}

Dataset EnsembleJob::run(const SweepPoints* points, const Simulation& base, Observer& observer,
                         CheckpointStore& checkpoints) const {
  const Config& config = base.config();
  const Index count = points != nullptr ? points->size() : 1;
  const Index families = points != nullptr ? points->family_of(count - 1) + 1 : 1;
  // The sum over sizes may use half of the tolerance.
  const double tolerance = config.refinement.value_or(default_refinement) / 2;
  Members members(checkpoints.recall_pack("members"), realizations_, count / families);
  std::vector<Dataset> means(count);
  std::vector<std::string> warnings;
  for (int level = 1;; ++level) {
    members.add_level(level, new_radii(level));
    if (!members.pack.contains({double(level), 0})) {
      MemberObserver keeper(observer, members.pack, level);
      StageCheckpoints store(checkpoints, fmt::format("level {} ", level), "members", members.pack,
                             base.context().job.is_root());
      warnings.append_range(run_sweep(members_of(level, config.refinement), base, keeper, store).warnings);
      keeper.finish();
    }
    BudgetUse worst;
    for (Index point = 0; point < count; ++point) {
      const Config own = points != nullptr ? points->at(point) : config;
      Dataset& mean = means[point] = mean_at(point, level, members, own);
      if (!rule_ || rule_->is_listed()) continue;
      const Dataset change = with_differences(mean, mean_at(point, level - 1, members, own));
      if (const BudgetUse use = largest_use(change); use.tolerance_met() > worst.tolerance_met()) worst = use;
      for (auto&& [array, changed] : std::views::zip(mean.arrays, change.arrays)) {
        for (auto&& [error, value, step] : std::views::zip(array.errors, array.values, changed.errors))
          error += step + SizeRule::omitted_share * std::abs(value);
      }
    }
    if (!rule_ || rule_->is_listed()) break;
    const std::vector<SizeDistribution::Bin> bins = rule_->bins(level);
    const std::string state =
        fmt::format("with {} sizes from {:.3g} to {:.3g}, their sum leaves an error of {:.2g}% in {}", bins.size(),
                    bins.front().radius, bins.back().radius, 100 * worst.error, worst.name);
    observer.changed_course(state);
    if (worst.tolerance_met() <= tolerance) break;
    if (level < rule_->last_level()) continue;
    if (worst.tolerance_met() > 2 * tolerance) warnings.push_back("-size_dist: " + state);
    break;
  }
  std::vector<Axis> axes;
  for (const auto& [name, units, values] : points != nullptr ? points->variables() : std::vector<SweepVariable>{})
    axes.push_back(Axis::of(name, units, values));
  Dataset results =
      points != nullptr ? stack(axes, [&](Index point) { return means[point]; }) : std::move(means.front());
  for (const std::string& warning : warnings) results.warn(warning);
  return results;
}

}  // namespace aureole
