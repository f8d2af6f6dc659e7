#include "sim/sweep.hpp"

#include <deque>
#include <utility>

#include "sim/ledger.hpp"

namespace aureole {
namespace {

Config at_point(Config config, double wavelength, std::optional<double> size) {
  OpticsConfig& optics = config.optics;
  const Complex host = optics.host ? optics.host->index(wavelength) : 1;
  if (host.real() <= 0 || std::abs(host.imag()) > 1e-3 * host.real()) {
    throw Error("-mhost: at {:g} um the medium has the index {:g}{:+g}i, but it must be transparent", wavelength,
                host.real(), host.imag());
  }
  auto& indices = config.particle.indices;
  if (!optics.materials.empty()) indices.clear();
  for (const Material& material : optics.materials) indices.push_back(material.index(wavelength));
  for (Complex& index : indices) index /= host.real();
  if (auto& substrate = config.light.substrate; substrate && substrate->index) *substrate->index /= host.real();
  config.light.wavelength = wavelength / host.real();
  config.light.host_index = host.real();
  GridRequest& grid = config.particle.grid;
  if (size) (optics.sizes_are_radii ? grid.equivalent_radius : grid.size) = size;
  optics = {};
  return config;
}

/// The wavelength and size of each point; a size of zero is the configuration's own.
std::vector<Ledger::Key> points_of(const Config& config) {
  const OpticsConfig& optics = config.optics;
  std::vector<Ledger::Key> points;
  for (const double size : optics.sizes.empty() ? std::vector{0.0} : optics.sizes) {
    for (const double wavelength :
         optics.wavelengths.empty() ? std::vector{config.light.wavelength} : optics.wavelengths)
      points.emplace_back(wavelength, size);
  }
  return points;
}

Config at_point(const Config& config, const Ledger::Key& point) {
  return at_point(config, point.first, point.second > 0 ? std::optional(point.second) : std::nullopt);
}

/// Starts each solve from a polynomial through the solutions at the points before, of the degree that would have
/// foretold the last one best.
class Extrapolator final : public Journal {
 public:
  explicit Extrapolator(Communicator& ranks, std::size_t depth) : ranks_(ranks), depth_(depth) {}

  void move_to(double position) { position_ = position; }
  void forget() { histories_.clear(); }

  std::vector<double> recall(const std::string& name, Range /*part*/) override {
    const History& history = histories_[name];
    if (history.empty()) return {};
    std::vector<double> misses(history.size() - 1);
    for (std::size_t used = 1; used < history.size(); ++used) {
      const std::vector<double> foretold = predict(history, 1, used, history.front().first);
      for (std::size_t i = 0; i < foretold.size(); ++i)
        misses[used - 1] += square(foretold[i] - history.front().second[i]);
    }
    ranks_.sum(misses);
    const std::size_t best = std::ranges::min_element(misses) - misses.begin() + 1;
    return predict(history, 0, std::min(history.size(), best + (best == misses.size() ? 1 : 0)), position_);
  }

  bool is_planned() const override { return depth_ > 0; }
  bool wants_last() const override { return depth_ > 0; }
  void save(std::span<const Entry> entries, bool /*last*/) override {
    for (const auto& [name, numbers] : entries) {
      History& history = histories_[name];
      history.emplace_front(position_, std::vector(numbers.begin(), numbers.end()));
      if (history.size() > depth_) history.pop_back();
    }
  }

 private:
  using History = std::deque<std::pair<double, std::vector<double>>>;  // the latest first

  static std::vector<double> predict(const History& history, std::size_t first, std::size_t count, double position) {
    std::vector<double> sum(history.front().second.size());
    for (std::size_t i = first; i < first + count; ++i) {
      double weight = 1;  // Lagrange's
      for (std::size_t j = first; j < first + count; ++j)
        weight *= j == i ? 1 : (position - history[j].first) / (history[i].first - history[j].first);
      for (std::size_t n = 0; n < sum.size(); ++n) sum[n] += weight * history[i].second[n];
    }
    return sum;
  }

  Communicator& ranks_;
  std::size_t depth_;
  double position_ = 0;
  std::map<std::string, History> histories_;
};

/// A row's numbers are whether it failed, then a Polarized for Y and one for X.
constexpr Index row_size = 9;

void fill_row(const Result& result, std::span<double> row) {
  for (const int i : {0, 1}) {
    const CrossSections& sections = (i == 0 ? result.cross_sections.front() : result.cross_sections.back()).value;
    std::ranges::copy(
        std::array{sections.extinction, sections.absorption, sections.unabsorbed, double(sections.solve.iterations)},
        row.begin() + 1 + 4 * i);
  }
}

}  // namespace

Config resolve_optics(Config config) {
  const OpticsConfig& optics = config.optics;
  if (optics.materials.empty() && !optics.host && !optics.is_sweep()) return config;
  if (config.particle.indices_given && !optics.materials.empty())
    throw Error("-m cannot be used with -m_file, which takes constants too");
  const GridRequest& grid = config.particle.grid;
  if (optics.is_sweep() && optics.sizes.empty() && !grid.size && !grid.equivalent_radius &&
      !config.particle.shape.own_size) {
    throw Error("a sweep over wavelengths needs -size or -eq_rad");
  }
  const std::vector<Ledger::Key> points = points_of(config);
  if (points.size() > 1'000'000) throw Error("a sweep may have at most a million points");
  std::vector<Complex> indices;
  const auto demand = [&](const Ledger::Key& point) {
    const Config resolved = at_point(config, point);
    const auto used = std::span(resolved.particle.indices)
                          .first(std::min<std::size_t>(resolved.particle.indices.size(), resolved.particle.domains()));
    indices.insert(indices.end(), used.begin(), used.end());
    return std::abs(std::ranges::max(used, {}, [](Complex m) { return std::abs(m); })) *
           std::max(point.second, 1e-100) / resolved.light.wavelength;
  };
  std::vector<double> demands(points.size());
  std::ranges::transform(points, demands.begin(), demand);
  Config resolved = at_point(config, points[std::ranges::max_element(demands) - demands.begin()]);
  resolved.discretisation = config.discretisation.value_or(choose_discretisation(config, indices));
  if (optics.is_sweep()) resolved.sweep = std::make_shared<const Config>(std::move(config));
  return resolved;
}

Result run_sweep(const Simulation& base, Observer& observer, Journal& journal) {
  const Config& whole = *base.config().sweep;
  const Context& context = base.context();
  const Particle& particle = base.plan().particle;
  Session session{context.ranks, context.timer, base.session().accelerators};
  const bool remembers =
      !whole.light.average && !whole.refinement && !whole.solver.save_memory &&
      14 * 3 * sizeof(Complex) * double(particle.voxels.total) / context.ranks.size() < base.spare_bytes() / 2;
  Extrapolator guesses(context.ranks, remembers ? 7 : 0);
  Result result;
  double last_size = 0;
  const auto solve_point = [&](const Ledger::Key& point, std::span<double> row) {
    const bool over_wavelengths = whole.optics.wavelengths.size() > 1;
    if (std::exchange(last_size, point.second) != point.second && over_wavelengths) guesses.forget();
    guesses.move_to(over_wavelengths ? 1 / point.first : point.second);
    Config config = at_point(whole, point);
    config.discretisation = particle.discretisation;
    config.particle.grid.voxels_per_wavelength.reset();
    config.particle.grid.cells = {particle.grid.box.x / particle.grid.jagged,
                                  particle.grid.box.y / particle.grid.jagged,
                                  particle.grid.box.z / particle.grid.jagged};
    config.particle.seed = particle.granules ? particle.granules->seed : 0;
    config.wanted = {};
    config.wanted.mueller = false;
    try {
      Observer silent;
      const Result solved = Simulation(std::move(config), session, &particle).run(silent, guesses);
      fill_row(solved, row);
      return solved.solves;
    } catch (const Error& error) {
      if (context.ranks.size() > 1) throw;  // the other ranks may not know of it
      result.warnings.push_back(fmt::format("at the wavelength {:g}: {}", point.first, error.what()));
      constexpr double none = std::numeric_limits<double>::quiet_NaN();
      std::ranges::copy(std::array{1.0, none, none, none, 0.0, none, none, none, 0.0}, row.begin());
      return SolveReport{.converged = false};
    }
  };
  Ledger ledger(context, journal, "sweep", row_size, false, [&](std::span<Ledger::Entry> entries) {
    for (Ledger::Entry& entry : entries) entry.report = solve_point(entry.key, entry.numbers);
  });

  // Groups take tasks in turn, and each should get neighbouring points.
  const std::vector<Ledger::Key> points = points_of(whole);
  const Index count = std::ssize(points), groups = context.job.size() / context.ranks.size(),
              each = ceil_div(count, groups);
  std::vector<Ledger::Key> order;
  for (Index i = 0; i < each * groups; ++i) {
    if (const Index point = i % groups * each + i / groups; point < count) order.push_back(points[point]);
  }
  const auto rows_so_far = [&] {
    std::vector<SweepRow> rows;
    for (const Ledger::Key& point : points) {
      if (!ledger.is_done(point)) continue;
      const auto row = ledger.numbers(point);
      const double radius =
          particle.equivalent_radius() * (point.second > 0 ? point.second / std::ranges::max(whole.optics.sizes) : 1);
      rows.push_back({point.first,
                      radius,
                      row[0] != 0,
                      ledger.report(point).converged,
                      {{{row[1], row[2], row[3], row[4]}, {row[5], row[6], row[7], row[8]}}}});
    }
    return rows;
  };
  ledger.complete(Ledger::bundled(order, 1), [&](const Ledger::Key&, Index done) {
    observer.sweep_rows(rows_so_far);
    observer.progressed(double(done) / double(count));
  });
  result.sweep = rows_so_far();
  for (const Ledger::Key& point : points) result.solves.absorb(ledger.report(point));
  if (!result.solves.converged)
    result.warnings.emplace_back("some points failed or did not converge; spectrum.csv marks them");
  return result;
}

}  // namespace aureole
