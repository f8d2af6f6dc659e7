#include "jobs/ensemble.hpp"

#include <numeric>
#include <ranges>

#include "jobs/stage_checkpoints.hpp"
#include "jobs/sweep.hpp"
#include "results/combine.hpp"
#include "shapes/random_shape.hpp"

namespace aureole {
namespace {

bool is_random(const Shape& shape, const Config& config) { return shape.draw || config.particle.granules; }

std::vector<Ensemble::Component> shapes_of(const Config& config) {
  if (config.ensemble.mixture.empty()) return {{1, config.particle.shape}};
  return config.ensemble.mixture;
}

void check_ensemble(const Config& config) {
  const auto& sizes = config.ensemble.sizes;
  const auto& realizations = config.ensemble.realizations;
  const ParticleConfig& particle = config.particle;
  const WantedResults& wanted = config.wanted;
  const bool has_size = particle.grid.size || particle.grid.equivalent_radius || !config.optics.sizes.empty();
  const std::initializer_list<std::pair<bool, std::string_view>> exclusions{
      {wanted.stores_fields(), "fields at voxels or points, which belong to one body"},
      {wanted.t_matrix || wanted.amplitude, "a T-matrix or amplitudes, whose phases have no mean over particles"},
      {wanted.mie, "-mie, which is for one sphere"},
      {particle.periods.has_value(), "a period, which repeats one body"},
      {!config.light.beam.files.empty() || !config.solver.initial_files.empty(), "fields read from files for one grid"},
      {sizes && (config.light.beam.kind == BeamKind::dipole || wanted.image.kind),
       "a dipole source or an image, which see one particle at a time"},
      {sizes && has_size, "-size or -eq_rad"}};
  const char* option = realizations ? "-realizations" : "-mixture";
  for (const auto& [holds, what] : exclusions) {
    if (holds) throw Error("{} cannot be used with {}", sizes ? "-size_dist" : option, what);
  }
  const auto is_drawn = [&](const Ensemble::Component& each) { return is_random(each.shape, config); };
  if (realizations && std::ranges::none_of(shapes_of(config), is_drawn))
    throw Error("-realizations needs a random shape, or -granul");
  if (realizations && *realizations < 2) throw Error("-realizations: give at least 2");
  if (config.ensemble.mixture.empty()) return;
  if (!sizes && !has_size) throw Error("-mixture needs -eq_rad, -size or -size_dist, which each shape then has");
  for (const Ensemble::Component& each : config.ensemble.mixture) {
    if (!std::isnormal(each.share) || each.share < 0) throw Error("-mixture: the shares must be positive");
  }
}

/// With the results that a mean has unasked, and a size that stands for a distribution.
Config outer_of(Config config) {
  check_ensemble(config);
  WantedResults& wanted = config.wanted;
  // A sweep leaves out the scattering matrices unless it is asked for them.
  if (!config.is_sweep() || wanted.expansion) wanted.matrices_given = true;
  if (!config.ensemble.mixture.empty()) config.particle.shape = config.ensemble.mixture.front().shape;
  const std::optional<SizeDistribution>& sizes = config.ensemble.sizes;
  if (!sizes) return config;
  config.particle.grid.equivalent_radius =
      sizes->bins.empty() ? std::sqrt(sizes->least * sizes->greatest) : sizes->bins.back().radius;
  if (config.light.beam.kind == BeamKind::plane && !config.light.substrate) wanted.derived = wanted.asymmetry = true;
  return config;
}

/// Each round is taken for half of the work that is left.
class RoundObserver final : public Observer {
 public:
  RoundObserver(Observer& run, int round) : run_(run), round_(round) {}
  void progressed(double fraction) override { run_.progressed(1 - std::ldexp(2 - fraction, -round_)); }

 private:
  Observer& run_;
  int round_;
};

/// The sizes with the most doubt, without which the rest would be well within the tolerance. None if all are within it.
std::vector<Index> doubtful_sizes(const std::vector<double>& doubts, double tolerance) {
  constexpr double aim = 0.7;
  double rest = std::inner_product(doubts.begin(), doubts.end(), doubts.begin(), 0.0);
  if (!(rest > square(tolerance))) return {};
  auto sizes = std::views::iota(Index{0}, std::ssize(doubts)) | std::ranges::to<std::vector>();
  std::ranges::stable_sort(sizes, std::greater{}, [&](Index size) { return doubts[size]; });
  std::size_t count = 0;
  while (count < sizes.size() && rest > square(aim * tolerance)) rest -= square(doubts[sizes[count++]]);
  sizes.resize(count);
  return sizes;
}

}  // namespace

EnsembleJob::EnsembleJob(Config whole) : outer_(outer_of(std::move(whole))), points_(outer_) {
  for (const auto& [number, each] : std::views::enumerate(shapes_of(outer_))) {
    const Index count = is_random(each.shape, outer_) ? outer_.ensemble.realizations.value_or(1) : 1;
    for (Index realization = 0; realization < count; ++realization)
      kinds_.push_back({std::size_t(number), realization});
  }
  if (outer_.ensemble.sizes) scale_.emplace(points_);
  for (const Index point : points_.wanted()) lines_[points_.without_weights(point)].push_back(point);
}

/// Without a distribution there is one place, which stands for any size.
EnsembleJob::Places EnsembleJob::first_places() const {
  Places places;
  for (const auto& [line, points] : lines_) {
    for (const Index point : points)
      places[line].insert_range(scale_ ? scale_->first_places(point) : std::vector<Index>{0});
  }
  return places;
}

EnsembleJob::Places EnsembleJob::finer_places(const Places& places, const Places& latest,
                                              const DatasetPack& members) const {
  Places finer;
  if (!scale_) return finer;
  for (const Index line : latest | std::views::keys) {
    const std::vector<Index> known(std::from_range, places.at(line));
    const Config any = points_.at(lines_.at(line).front());
    std::vector<Dataset> table;
    table.reserve(known.size());
    for (const Index place : known) table.push_back(at_size(any, line, place, members));
    for (const Index point : lines_.at(line)) {
      const Config config = points_.at(point);
      // The sum over sizes may use half of the tolerance.
      const double tolerance = config.refinement.value_or(default_refinement) / 2;
      const SizeMean mean = mean_over_sizes(config, radii_of(places.at(line)), table);
      for (const Index size : doubtful_sizes(mean.doubts, tolerance)) {
        for (const Index low : {size - 1, size}) {
          if (low < 0 || low + 1 == std::ssize(known)) continue;
          if (const auto place = scale_->place_between(point, known[low], known[low + 1])) finer[line].insert(*place);
        }
      }
    }
  }
  return finer;
}

std::vector<double> EnsembleJob::radii_of(const std::set<Index>& places) const {
  return places | std::views::transform([&](Index place) { return scale_.value().radius(place); }) |
         std::ranges::to<std::vector>();
}

DatasetPack::Key EnsembleJob::key_of(Index line, std::size_t kind, Index place) const {
  return {double(line * std::ssize(kinds_) + Index(kind)), double(place)};
}

/// The user's variables come first, then the kind and the radius, and then the user's sizes and wavelengths.
Config EnsembleJob::sweep_of(const std::set<Index>& places) const {
  Config config = outer_;
  config.sweep.part.reset();
  config.wanted.expansion = false;  // that of the mean follows from its Mueller matrix
  for (SweepVariable& variable : config.sweep.variables) {
    if (std::ranges::contains(config.ensemble.weighing_variables, variable.name)) variable.values.resize(1);
  }
  const auto numbers = std::views::iota(0, int(kinds_.size())) | std::ranges::to<std::vector<double>>();
  config.sweep.add("member's kind", numbers, [kinds = kinds_](Config& own, double number) {
    const auto [shape, realization] = kinds.at(std::size_t(number));
    ParticleConfig& particle = own.particle;
    if (!own.ensemble.mixture.empty()) particle.shape = own.ensemble.mixture.at(shape).shape;
    if (own.ensemble.realizations) particle.seed = particle.seed.value_or(default_shape_seed) + realization;
  });
  if (scale_) {
    config.sweep.add("member's radius", radii_of(places),
                     [](Config& own, double radius) { own.particle.grid.equivalent_radius = radius; });
  }
  return config;
}

EnsembleJob::Round EnsembleJob::round_of(const Places& places, std::optional<double> tolerance) const {
  const auto all = places | std::views::values | std::views::join | std::ranges::to<std::set>();
  const Index family_size = points_.size() / (points_.family_of(points_.size() - 1) + 1);
  const std::vector<Ensemble::Component> shapes = shapes_of(outer_);
  std::map<Index, std::optional<double>> chosen;
  std::map<Index, DatasetPack::Key> keys;
  for (const auto& [line, own] : places) {
    const std::optional<double> asked = points_.at(lines_.at(line).front()).refinement;
    for (const Index place : own) {
      std::optional<double> loosened;
      if (tolerance && scale_) {
        constexpr double loosest = 0.1;
        const auto leeway_of = [&](Index point) { return scale_.value().leeway(point, place); };
        const double strict = asked.value_or(*tolerance);
        const double leeway = std::ranges::min(lines_.at(line) | std::views::transform(leeway_of));
        loosened = std::max(strict, std::min(strict * leeway, loosest));
      }
      const Index radius = std::distance(all.begin(), all.find(place));
      for (const auto& [number, kind] : std::views::enumerate(kinds_)) {
        const Index family = (line / family_size * std::ssize(kinds_) + number) * std::ssize(all) + radius;
        const Index point = family * family_size + line % family_size;
        // A list of voxels is refined only on request.
        chosen[point] = asked || !shapes[kind.shape].shape.cells ? loosened : std::nullopt;
        keys[point] = key_of(line, number, place);
      }
    }
  }
  return {{sweep_of(all), std::move(chosen)}, std::move(keys)};
}

Config EnsembleJob::most_demanding() const {
  const SweepPoints members = round_of(first_places(), std::nullopt).sweep;
  // Shapes differ in their domains, and so in what the options must give.
  for (const Index point : members.wanted()) {
    if (!outer_.ensemble.mixture.empty()) validate(members.at(point));
  }
  Config config = members.at(members.most_demanding());
  config.sweep_points = std::ssize(members.wanted());
  config.wanted.expansion = outer_.wanted.expansion;
  return config;
}

Dataset EnsembleJob::over_kinds(const Config& config, const std::function<Dataset(std::size_t)>& results_of) const {
  std::vector<Population> populations;
  for (const Ensemble::Component& each : shapes_of(config)) populations.push_back({each.share, {}});
  for (std::size_t kind = 0; kind < kinds_.size(); ++kind)
    populations[kinds_[kind].shape].realizations.push_back(results_of(kind));
  return mean_over_kinds(config, std::move(populations));
}

Dataset EnsembleJob::at_size(const Config& config, Index line, Index place, const DatasetPack& members) const {
  return over_kinds(config, [&](std::size_t kind) { return members.at(key_of(line, kind, place)); });
}

Dataset EnsembleJob::mean_at(Index point, const Places& places, const DatasetPack& members) const {
  const Index line = points_.without_weights(point);
  if (!lines_.contains(line)) return {};
  const Config config = points_.at(point);
  Dataset mean = over_kinds(config, [&](std::size_t kind) {
    std::vector<Dataset> table;
    for (const Index place : places.at(line)) table.push_back(members.at(key_of(line, kind, place)));
    return scale_ ? mean_over_sizes(config, radii_of(places.at(line)), table).results : table.front();
  });
  derive_missing(config, mean);
  return mean;
}

/// It has no results where a wavelength did not need a size.
Dataset EnsembleJob::table_of_sizes(const Places& places, const DatasetPack& members) const {
  const auto all = places | std::views::values | std::views::join | std::ranges::to<std::set>();
  const std::vector<Index> listed(std::from_range, all);
  std::vector<Axis> axes = axes_of(points_.variables());
  std::erase_if(axes,
                [&](const Axis& axis) { return std::ranges::contains(outer_.ensemble.weighing_variables, axis.name); });
  const Index colours = std::max<Index>(std::ssize(outer_.optics.wavelengths), 1);
  axes.insert(axes.end() - (outer_.optics.wavelengths.empty() ? 0 : 1), Axis::of("eq_rad", "um", radii_of(all)));
  return stack(axes, [&](Index point) {
    const Index line = point / colours / std::ssize(all) * colours + point % colours;
    const Index place = listed[point / colours % std::ssize(all)];
    if (!places.contains(line) || !places.at(line).contains(place)) return Dataset{};
    return at_size(points_.at(lines_.at(line).front()), line, place, members);
  });
}

Dataset EnsembleJob::run(const Simulation& base, Observer& observer, CheckpointStore& checkpoints) const {
  DatasetPack members = checkpoints.recall_pack("members");
  Places places;
  int number = 0;
  for (Places added = first_places(); !added.empty(); added = finer_places(places, added, members)) {
    for (const auto& [line, own] : added) places[line].insert_range(own);
    const Round round = round_of(added, base.config().refinement);
    observer.changed_course(fmt::format("round {} has {} particles to solve for", ++number, round.keys.size()));
    // Until a round ends, its own sweep puts its points into checkpoints.
    if (members.contains(round.keys.begin()->second)) continue;
    RoundObserver progress(observer, number);
    StageCheckpoints store(checkpoints, fmt::format("round {} ", number), "members", members,
                           base.context().job.is_root());
    const DatasetPack solved = solve_points(round.sweep, base, progress, store);
    for (const auto& [point, key] : round.keys) {
      const Dataset results = solved.at(key_of_point(point));
      if (!has_results(results)) throw Error("a particle of the ensemble failed: {}", results.warnings.at(0));
      members.add(key, results);
    }
  }
  if (scale_) observer.tabulated([&] { return table_of_sizes(places, members); });
  std::vector<Dataset> means;
  means.reserve(points_.size());
  for (Index point = 0; point < points_.size(); ++point) means.push_back(mean_at(point, places, members));
  return stack(axes_of(points_.variables()), [&](Index point) { return means[point]; });
}

}  // namespace aureole
