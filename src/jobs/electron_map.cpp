#include "jobs/electron_map.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "jobs/task_pool.hpp"
#include "jobs/wave_basis.hpp"
#include "results/convergence.hpp"
#include "system/block_solve.hpp"
#include "system/path_columns.hpp"

namespace aureole {
namespace {

using Travel = PathColumns::Travel;

/// The map's tolerance is this multiple of -eps, but at most this share of refinement's, unless -eps itself is larger.
constexpr double map_per_residual = 100, map_share = 0.1;
/// Below this tolerance the rounding of the sources in single precision would show.
constexpr double least_map_tolerance = 5e-6;
/// The share of the tolerance that the estimated error may have. In a low-loss metal the estimate is too small.
constexpr double estimate_share = 0.5;
/// A solve's residual is spread over very many fields, and so all of them change a form by this share of the bound for
/// one. Beyond the loosest residual the errors have a common sign.
constexpr double residual_effect = 0.4, loosest_residual = 0.1;
/// With fewer places than these, beyond the work of the spherical waves, nothing is gained.
constexpr Index fewest_paths = 48;

double map_tolerance(const Config& config) {
  const double eps = config.solver.tolerance;
  return std::max(eps, std::min(map_per_residual * eps, map_share * config.refinement.value_or(default_refinement)));
}

/// How much looser than the plan's tolerance any solve of a map may be.
double map_slack(const Config& config) {
  constexpr double share = 0.1;
  return std::max(1.0, share * map_tolerance(config) / config.solver.tolerance);
}

/// What the solves of one map leave: for each, the sums of its dipoles over the columns.
class SharedSolves {
 public:
  using Make = std::function<std::unique_ptr<Solution>(Index)>;

  SharedSolves(Problem& problem, const PathColumns& columns, CheckpointStore& checkpoints, std::string name)
      : problem_(problem),
        columns_(columns),
        pool_(problem.context, checkpoints, std::move(name), {problem.concurrent_solves()},
              [this](const TaskPool::Bundle& keys, int /*lane*/) { return solve(keys); }) {}

  struct Answers {
    std::vector<std::vector<Complex>> sums;
    double gain = 0;  ///< The largest length of the dipoles.
  };
  /// The sums go with the field of an electron that travels so.
  Answers answers(Index count, Make make, Travel travel) {
    make_ = std::move(make);
    travel_ = travel;
    std::vector<TaskPool::Key> keys;
    keys.reserve(count);
    for (Index j = 0; j < count; ++j) keys.emplace_back(double(j), calls_);
    ++calls_;
    // A block would give up what the classes save.
    pool_.complete(TaskPool::bundled(keys, problem_.folding ? 1 : block_width(problem_, count)), [](auto /*done*/) {});
    Answers answers;
    answers.sums.reserve(count);
    for (const TaskPool::Key& key : keys) {
      const Dataset result = pool_.results().at(key);
      answers.sums.emplace_back(std::from_range, result.at("sums").complex_values());
      answers.gain = std::max(answers.gain, result.value("gain"));
      report.absorb(solves_of(result));
    }
    solves += count;
    return answers;
  }

  void save() const { pool_.save(true); }

  SolveReport report;
  Index solves = 0;

 private:
  std::vector<Dataset> solve(const TaskPool::Bundle& keys) const {
    std::vector<Dataset> results(keys.size());
    const auto take = [&](Index i, const Solution& solved, SolveReport own) {
      own.residual *= problem_.plan.solver.tolerance / solved.solver.tolerance;  // as a share of what it may be
      results[i] = to_dataset(own);
      const std::vector<Complex> sums = columns_.sums(solved.dipoles(), travel_);
      results[i].set({"sums", "1", ""}, {Axis::counting("number", std::ssize(sums))}, sums);
      results[i].set({"gain", "1", ""}, std::sqrt(problem_.space.norm2(solved.dipoles())));
    };
    solve_batch(problem_, {std::ssize(keys), [&](Index i) { return make_(Index(keys[i].first)); }, take},
                std::ssize(keys));
    return results;
  }

  Problem& problem_;
  const PathColumns& columns_;
  Make make_;  // of the present call
  Travel travel_ = Travel::forward;
  double calls_ = 0;
  TaskPool pool_;
};

/// Adds the imaginary part of factor times the sums to one column of the parts.
void add_imaginary(Complex factor, std::span<const Complex> sums, PathColumns::Parts& parts, Index column) {
  for (auto sum = sums.begin(); RealColumns& part : parts) {
    for (Index i = 0; i < part.length(); ++i) part[column][i] += float((factor * *sum++).imag());
  }
}

class Mapper {
 public:
  Mapper(Problem& problem, const PathColumns& columns, SharedSolves& shared, Observer& observer)
      : problem_(problem),
        columns_(columns),
        shared_(shared),
        observer_(observer),
        algebra_{problem.far_field.sampling.kernels, problem.context.threads} {}

  /// `waves` has the answers to the spherical waves.
  std::vector<CrossSections> sections(std::span<const Vec3> feet, const SharedSolves::Answers& waves) {
    const Particle& particle = problem_.particle;
    auto [fields, sizes, bulk] = columns_.sources(feet);
    const std::vector<double> emitted = emission(fields, waves);
    const double k = particle.lattice.k, area = particle.unit_area();
    for (std::size_t i = 0; i < feet.size(); ++i) bulk[i] = sizes[i] > 0 ? bulk[i] / (4 * pi * k * area * sizes[i]) : 0;
    const auto is_real = [](Complex m) { return m.imag() == 0; };
    const bool absorbs = particle.tensors || !std::ranges::all_of(problem_.config.particle.used_indices(), is_real);
    const std::vector<double> lost = absorbs ? losses(std::move(fields), std::move(bulk)) : std::vector<double>{};
    std::vector<CrossSections> sections;
    sections.reserve(feet.size());
    for (std::size_t i = 0; i < feet.size(); ++i) {
      const double scattering = square(k * k) * area * sizes[i] * emitted[i];
      const double extinction = absorbs ? 4 * pi * k * area * sizes[i] * lost[i] : scattering;
      sections.push_back({extinction, extinction - scattering, scattering});
    }
    return sections;
  }

 private:
  PathColumns::Parts zeros(Index count) const {
    return PathColumns::Parts(columns_.classes(), RealColumns(columns_.length(), count));
  }

  /// For each field, the sum of its squared products with the answers to the waves.
  std::vector<double> emission(const PathColumns::Parts& fields, const SharedSolves::Answers& waves) const {
    std::vector<double> powers(fields.front().count());
    for (const auto& some : waves.sums | std::views::chunk(QuadraticForms::width)) {
      PathColumns::Parts answers = zeros(2 * std::ssize(some));
      for (Index column = 0; const std::vector<Complex>& sums : some) {
        for (const Complex part : {imaginary_unit, Complex{1}}) add_imaginary(part, sums, answers, column++);
      }
      for (const auto& [field, answer] : std::views::zip(fields, answers)) {  // a wave is of one class
        const RealColumns amplitudes = algebra_.inner_products(field, answer);
        for (Index j = 0; j < amplitudes.count(); ++j) {
          for (Index i = 0; i < amplitudes.length(); ++i) powers[i] += square(double(amplitudes[j][i]));
        }
      }
    }
    return powers;
  }

  /// Im(E^H P) for each field E, plus its offset. The form's matrix is the mean of those for the two travels, which are
  /// each other's transposes.
  std::vector<double> losses(PathColumns::Parts fields, std::vector<double> offsets) {
    constexpr Index width = QuadraticForms::width;
    const double tolerance = map_tolerance(problem_.config),
                 least = map_slack(problem_.config) * problem_.plan.solver.tolerance;
    const Index rank = std::min(columns_.length(), fields.front().count());
    QuadraticForms forms(std::move(fields), std::move(offsets), algebra_);
    const std::vector travels =
        columns_.is_reversible() ? std::vector{Travel::forward} : std::vector{Travel::forward, Travel::reversed};
    double gain = 0;
    for (Index taken = 0; taken < rank + width; taken += width) {
      const PathColumns::Parts& block = forms.next_block();
      const double allowed = taken == 0 ? least : tolerance / (residual_effect * gain * forms.sensitivity());
      const double residual = std::max(least, std::min(loosest_residual, allowed));
      PathColumns::Parts products = zeros(width);
      gain = 0;
      for (const Travel travel : travels) {
        const auto make = [&](Index j) {
          return std::make_unique<Solution>(problem_, columns_.field(block, j, travel), Parity{}, residual);
        };
        const auto answers =
            shared_.answers(width, make, travel == Travel::forward ? Travel::reversed : Travel::forward);
        for (Index j = 0; j < width; ++j) add_imaginary(1 / double(travels.size()), answers.sums[j], products, j);
        gain = std::max(gain, answers.gain / std::sqrt(columns_.classes()));
      }
      forms.add(std::move(products));
      const double error = forms.error();
      observer_.changed_course(
          fmt::format("after {} shared solves the map's estimated error is {:.2g}%", shared_.solves, 100 * error));
      observer_.progressed(std::min(1.0, estimate_share * tolerance / error));
      if (problem_.context.job.all(error <= estimate_share * tolerance)) break;
    }
    return forms.values();
  }

  Problem& problem_;
  const PathColumns& columns_;
  SharedSolves& shared_;
  Observer& observer_;
  ColumnAlgebra algebra_;
};

}  // namespace

std::optional<ElectronMap> electron_map(Problem& problem, Observer& observer, CheckpointStore& checkpoints) {
  const Config& config = problem.config;
  const std::vector<Vec3>& places = config.light.scan.points;
  if (config.light.average || !problem.plan.symmetric_matrix || map_tolerance(config) < least_map_tolerance ||
      config.formulation.scattering != ScatteringFormula::draine || std::ssize(places) < fewest_paths)
    return {};
  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  const PathColumns columns(problem);
  std::vector<Vec3> feet;
  std::vector<Index> paths;  // by place
  paths.reserve(places.size());
  std::map<PathColumns::Key, Index> known;
  for (const Vec3& place : places) {
    Frame frame = problem.plan.laboratory;
    frame.centre = 1 / problem.particle.scale.side * place;
    const Vec3 foot =
        columns.foot_of(in_particle_frame(frame, config.light.orientation.value_or(Orientation{})).centre);
    const auto [entry, is_new] = known.try_emplace(PathColumns::key_of(foot), std::ssize(feet));
    if (is_new) feet.push_back(foot);
    paths.push_back(entry->second);
  }

  // The fields of all paths may not fit in memory, and are then taken in parts. A solve leaves four times a path's
  // bytes.
  const WaveBasis modes(problem);
  const double path_bytes = double(sizeof(float) * columns.length() * columns.classes());
  const double room = problem.spare_bytes / (8 * path_bytes) - double(modes.waves().count());
  if (double(places.size()) < fewest_paths + modes.cost() || room < 2 * fewest_paths) return {};
  const auto parts = Index(std::ceil(double(feet.size()) / room));
  SharedSolves shared(problem, columns, checkpoints,
                      fmt::format("paths {} {} {}", parts, columns.classes(), columns.is_reversible()));
  std::vector<Index> strong;
  for (Index mode = 0; mode < modes.waves().count(); ++mode) {
    if (map_slack(config) * modes.tolerance(mode) < 1) strong.push_back(mode);
  }
  const auto make_wave = [&](Index j) {
    std::unique_ptr<Solution> solution = modes.solution(strong[j]);
    solution->solver.tolerance = std::min(loosest_residual, map_slack(config) * solution->solver.tolerance);
    return solution;
  };
  const SharedSolves::Answers waves = shared.answers(std::ssize(strong), make_wave, Travel::forward);
  Mapper mapper(problem, columns, shared, observer);
  std::vector<CrossSections> by_path;
  for (Index part = 0; part < parts; ++part) {
    const Range some = even_share(std::ssize(feet), parts, part);
    by_path.append_range(mapper.sections(std::span(feet).subspan(some.begin, some.size()), waves));
  }
  if (checkpoints.wants_last()) shared.save();
  ElectronMap map{{}, shared.report};
  map.sections.reserve(paths.size());
  for (const Index path : paths) map.sections.push_back(by_path[path]);
  return map;
}

}  // namespace aureole
