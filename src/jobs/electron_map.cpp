#include "jobs/electron_map.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>

#include "jobs/task_pool.hpp"
#include "jobs/wave_basis.hpp"
#include "model/laminate.hpp"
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

/// A low-loss metal's two solutions are blended in a share that depends on the source; see Solution::blend. So a map
/// takes the even blend, which is linear, and adds a multiple of the two solutions' difference at each place.
double even_blend_share(const Particle& particle) {
  return reversed_weight(particle) / (1 + reversed_weight(particle));
}

/// So many of the strongest blocks give those multiples.
constexpr Index blending_blocks = 4;
/// Such a map must meet single solves to this share of a value, or of a tenth of its peak if that is more.
constexpr double blend_tolerance = 0.02;

class BothDipoles final : public SolveHooks {
 public:
  void finished(const Vector& x, LinearSystem& system, const SolveReport& /*report*/) override {
    dipoles.push_back(dynamic_cast<ScaledSystem&>(system).dipoles(system.space().clone(x)));
  }
  std::vector<Vector> dipoles;
};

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
    std::vector<std::vector<Complex>> differences;  ///< Of a pair of solutions, the second less the first.
    double gain = 0;                                ///< The largest length of the dipoles.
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
      if (const Array* own = result.find("difference"))
        answers.differences.emplace_back(std::from_range, own->complex_values());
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
    Space& space = problem_.space;
    const auto put = [&](Index i, const char* name, const Vector& dipoles) {
      const std::vector<Complex> sums = columns_.sums(dipoles, travel_);
      results[i].set({name, "1", ""}, {Axis::counting("number", std::ssize(sums))}, sums);
    };
    const auto take = [&](Index i, const Solution& solved, SolveReport own) {
      own.residual *= problem_.plan.solver.tolerance / solved.solver.tolerance;  // as a share of what it may be
      results[i] = to_dataset(own);
      put(i, "sums", solved.dipoles());
      results[i].set({"gain", "1", ""}, std::sqrt(space.norm2(solved.dipoles())));
    };
    const auto make = [&](Index i) { return make_(Index(keys[i].first)); };
    const double share = even_blend_share(problem_.particle);
    if (share == 0) solve_batch(problem_, {std::ssize(keys), make, take}, std::ssize(keys));
    for (Index i = 0; i < std::ssize(keys) && share > 0; ++i) {
      const std::unique_ptr<Solution> solution = make(i);
      BothDipoles both;
      take(i, *solution, solution->solve(both));
      const Vector &first = both.dipoles.at(0), &second = both.dipoles.at(1);
      put(i, "sums", space.clone((1 - share) * first + share * second, Precision::fp64));
      put(i, "difference", space.clone(second - first, Precision::fp64));
    }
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
    const double k = particle.lattice.k, area = particle.unit_area();
    for (std::size_t i = 0; i < feet.size(); ++i) bulk[i] = sizes[i] > 0 ? bulk[i] / (4 * pi * k * area * sizes[i]) : 0;
    const auto is_real = [](Complex m) { return m.imag() == 0; };
    const bool absorbs = particle.tensors || !std::ranges::all_of(problem_.config.particle.used_indices(), is_real);
    std::vector<double> lost = absorbs ? losses(fields, std::move(bulk)) : std::vector<double>{};
    const std::vector<Complex> multiples = strongest_.empty() ? std::vector<Complex>{} : blend(fields, lost);
    const std::vector<double> emitted = emission(fields, waves, multiples);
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

  /// The real and imaginary parts of some sums, in neighbouring columns.
  PathColumns::Parts as_columns(std::span<const std::vector<Complex>> some) const {
    PathColumns::Parts parts = zeros(2 * std::ssize(some));
    for (Index column = 0; const std::vector<Complex>& sums : some) {
      for (const Complex part : {imaginary_unit, Complex{1}}) add_imaginary(part, sums, parts, column++);
    }
    return parts;
  }
  /// From the inner products with such columns.
  static Complex joined(const RealColumns& products, Index row, Index j) {
    return {products[2 * j][row], products[2 * j + 1][row]};
  }

  /// For each field, the sum of its squared products with the answers to the waves. A wave is of one class.
  std::vector<double> emission(const PathColumns::Parts& fields, const SharedSolves::Answers& waves,
                               std::span<const Complex> multiples) const {
    std::vector<double> powers(fields.front().count());
    for (Index first = 0; first < std::ssize(waves.sums); first += QuadraticForms::width) {
      const Index count = std::min(QuadraticForms::width, std::ssize(waves.sums) - first);
      const auto answers = as_columns(std::span(waves.sums).subspan(first, count));
      const auto differences =
          multiples.empty() ? zeros(0) : as_columns(std::span(waves.differences).subspan(first, count));
      for (const auto& [field, answer, difference] : std::views::zip(fields, answers, differences)) {
        const RealColumns even = algebra_.inner_products(field, answer),
                          extra = algebra_.inner_products(field, difference);
        for (Index j = 0; j < count; ++j) {
          for (Index i = 0; i < field.count(); ++i)
            powers[i] += std::norm(joined(even, i, j) + (multiples.empty() ? 0 : multiples[i] * joined(extra, i, j)));
        }
      }
    }
    return powers;
  }

  /// Returns each field's multiple of the difference, and adds what that loses. The share is that of Solution::blend,
  /// with the sums over columns in place of the dipoles.
  std::vector<Complex> blend(const PathColumns::Parts& fields, std::vector<double>& lost) const {
    const double weight = reversed_weight(problem_.particle), even = even_blend_share(problem_.particle);
    const Index paths = fields.front().count(), size = std::ssize(strongest_) * QuadraticForms::width;
    std::vector<std::vector<Complex>> firsts, weighted, differences;
    PathColumns::Parts basis = zeros(size);
    for (const auto& [block, answers, mean_differences] : strongest_) {
      for (Index j = 0; j < QuadraticForms::width; ++j) {
        for (const auto& [from, to] : std::views::zip(block, basis))
          std::copy_n(from[j], from.length(), to[std::ssize(firsts)]);
        std::vector<Complex>&first = firsts.emplace_back(), &both = weighted.emplace_back();
        for (const auto& [sum, difference] : std::views::zip(answers.sums[j], answers.differences[j])) {
          first.push_back(sum - even * difference);
          both.push_back((1 + weight) * first.back() + difference);
        }
        differences.push_back(mean_differences[j]);
      }
    }
    const auto of_first = as_columns(firsts), of_both = as_columns(weighted), of_difference = as_columns(differences);
    std::vector<Complex> overlaps(paths), gaps(paths);  // both^H first, and E^H (second - first)
    std::vector<double> squares(paths);
    for (int number = 0; number < columns_.classes(); ++number) {
      const RealColumns c = algebra_.inner_products(fields[number], basis[number]),
                        across = algebra_.inner_products(fields[number], of_difference[number]),
                        within = algebra_.inner_products(basis[number], of_difference[number]),
                        mixed = algebra_.inner_products(of_both[number], of_first[number]),
                        own = algebra_.inner_products(of_both[number], of_both[number]);
      const auto dotc = [](const RealColumns& products, Index i, Index j) {
        return joined(products, 2 * i, j) - imaginary_unit * joined(products, 2 * i + 1, j);
      };
      // The three quadratic forms' matrices, side by side, times the coefficients of all paths.
      RealColumns times(paths, 5 * size);
      algebra_.add_mixtures(times, c, [&](Index i, Index column) {
        const Index j = column / 5;
        const Complex overlap = dotc(mixed, i, j), gap = joined(within, i, j);
        return std::array{dotc(own, i, j).real(), overlap.real(), overlap.imag(), gap.real(), gap.imag()}[column % 5];
      });
      for (Index j = 0; j < size; ++j) {
        for (Index i = 0; i < paths; ++i) {
          const double coefficient = c[j][i];
          squares[i] += coefficient * times[5 * j][i];
          overlaps[i] += coefficient * Complex{times[5 * j + 1][i], times[5 * j + 2][i]};
          gaps[i] += coefficient * (2.0 * joined(across, i, j) - Complex{times[5 * j + 3][i], times[5 * j + 4][i]});
        }
      }
    }
    std::vector<Complex> multiples(paths);
    for (Index i = 0; i < paths; ++i) {
      multiples[i] = squares[i] > 0 ? weight * overlaps[i] / squares[i] - even : 0;
      lost[i] += (multiples[i] * gaps[i]).imag();
    }
    return multiples;
  }

  void keep(const PathColumns::Parts& block, const SharedSolves::Answers& answers, Travel travel) {
    if (travel == Travel::forward) return strongest_.push_back({block, answers, answers.differences});
    for (const auto& [mean, other] : std::views::zip(strongest_.back().mean_differences, answers.differences))
      std::ranges::transform(mean, other, mean.begin(), [](Complex a, Complex b) { return (a + b) / 2.0; });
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
    strongest_.clear();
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
        if (!answers.differences.empty() && taken < blending_blocks * width) keep(block, answers, travel);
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
  struct Solved {
    PathColumns::Parts block;
    SharedSolves::Answers answers;                       // of the forward travel
    std::vector<std::vector<Complex>> mean_differences;  // over the travels
  };
  std::vector<Solved> strongest_;  // only of a pair of solutions
};

/// The largest difference from single solves at a few paths, from the brightest to a dark one.
double blend_error(Problem& problem, std::span<const Vec3> feet, std::span<const CrossSections> map,
                   SolveReport& solves) {
  std::vector<std::size_t> order(map.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](std::size_t i) { return map[i].extinction; });
  double worst = 0;
  for (const double rank : {0.0, 0.05, 0.2, 0.4, 0.7}) {
    const std::size_t path = order[std::size_t(rank * double(order.size()))];
    Frame frame = problem.plan.frame;
    frame.centre = feet[path];
    Solution solution(problem, frame, Polarization::y);
    SolveHooks silent;
    solves.absorb(solution.solve(silent));
    const double single = cross_sections_of(solution).extinction;
    worst =
        std::max(worst, std::abs(map[path].extinction - single) / std::max(single, map[order.front()].extinction / 10));
  }
  return worst;
}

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
                      fmt::format("even paths {} {} {}", parts, columns.classes(), columns.is_reversible()));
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
  if (even_blend_share(problem.particle) > 0) {
    const double error = blend_error(problem, feet, by_path, map.solves);
    const bool agrees = problem.context.job.all(error <= blend_tolerance);
    observer.changed_course(fmt::format("the map differs from single solves by up to {:.2g}%{}", 100 * error,
                                        agrees ? "" : ", so each place is solved for by itself"));
    if (!agrees) return {};
  }
  map.sections.reserve(paths.size());
  for (const Index path : paths) map.sections.push_back(by_path[path]);
  return map;
}

}  // namespace aureole
