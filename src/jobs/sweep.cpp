#include "jobs/sweep.hpp"

#include <deque>
#include <utility>

#include "jobs/task_pool.hpp"
#include "model/dispersion.hpp"

namespace aureole {
namespace {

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

/// Small boxes gain more from a thread for each point than from sharing each product.
int lanes_for(const Simulation& base, Index points, double spare_bytes) {
  constexpr double cells_per_thread = 30'000;  // above which threads share a product well
  const Context& context = base.context();
  const int threads = context.threads.count();
  const bool pays = !base.hardware().accelerators && context.ranks.size() == 1 && !base.config().has_many_solves() &&
                    cell_count(base.plan().particle.grid.box) < cells_per_thread * threads;
  const Index most = std::min(points / (2 * context.job.size()), Index(spare_bytes / 2 / base.memory().total()));
  const Index lanes = pays ? std::clamp<Index>(most, 1, threads) : 1;
  const bool agreed =
      context.job.total(std::abs(double(lanes) - context.job.total(double(lanes)) / context.job.size())) == 0;
  return agreed ? int(lanes) : 1;
}

double equivalent_radius(const Simulation& base, const SweepPoint& point) {
  const ParticleConfig& particle = base.config().particle;
  const double own_size = particle.grid.equivalent_radius.value_or(particle.grid.size.value_or(1));
  return base.plan().particle.equivalent_radius() * (point.second > 0 ? point.second / own_size : 1);
}

/// Each worker gets a run of neighbouring points of about the same cost, in bundles that the workers take in turn.
std::vector<TaskPool::Bundle> in_runs(const Simulation& base, const std::vector<SweepPoint>& points, int workers) {
  const Config& whole = *base.config().sweep;
  std::vector<double> costs;
  for (const SweepPoint& point : points) {
    // Iterations go about as the square of a dielectric's phase shift, or of a metal's quality factor.
    const Config config = at_point(whole, point);
    const double size_parameter = 2 * pi * equivalent_radius(base, point) / config.light.wavelength;
    double hardest = 0;
    for (const Complex m : config.particle.indices) {
      hardest = std::max(hardest, square(m).real() < 0 ? std::min(15.0, std::norm(m) / std::abs(square(m).imag()))
                                                       : size_parameter * std::abs(m - 1.0));
    }
    costs.push_back(2 + square(hardest));
  }
  const Index steps = ceil_div(std::ssize(points), workers);
  const std::vector<Index> cuts = balanced_cuts(costs, int(steps * workers));
  std::vector<TaskPool::Bundle> bundles;
  for (Index i = 0; i < steps * workers; ++i) {
    const Index part = i % workers * steps + i / workers;
    bundles.emplace_back(points.begin() + cuts[part], points.begin() + cuts[part + 1]);
  }
  return bundles;
}

/// Solves points one after another, each from the set-up and the solutions of those before.
class Chain {
 public:
  Chain(const Simulation& base, int lanes, double spare_bytes)
      : base_(base),
        whole_(*base.config().sweep),
        hardware_(whole_.hardware),
        session_{lanes > 1 ? alone_ : base.context().ranks, base.context().timer, base.session().accelerators,
                 base.session().cancelled} {
    hardware_.backend = base.hardware().accelerators ? BackendKind::opencl : BackendKind::cpu;
    if (lanes > 1) {
      session_.threads = std::make_shared<Threads>(base.context().threads);
      hardware_.threads = session_.threads->count();
      hardware_.synchronise_phases = false;
    }
    constexpr double max_remembered = 48;
    constexpr double tracks = 4;  // two polarizations, each solved twice for a metal
    const double vector_bytes = 3 * sizeof(Complex) * double(base.plan().particle.voxels.total) / session_.ranks.size();
    const auto capacity = Index(std::min(max_remembered, spare_bytes / ((tracks + 1) * vector_bytes)));
    if (capacity > 0 && !whole_.light.average && !whole_.solver.save_memory) session_.history.emplace(capacity);
  }

  SolveReport solve(const TaskPool::Key& point, std::span<double> row) {
    if (auto& history = session_.history) {
      const bool over_wavelengths = whole_.optics.wavelengths.size() > 1;
      if (std::exchange(last_size_, point.second) != point.second && over_wavelengths) history->forget();
      history->move_to(over_wavelengths ? 1 / point.first : point.second);
    }
    try {
      Observer silent;
      CheckpointStore none;
      const Result solved = Simulation(config_at(point), session_, &base_.plan().particle).run(silent, none);
      fill_row(solved, row);
      return solved.solves;
    } catch (const Error& error) {
      if (session_.ranks.size() > 1) throw;  // the other ranks may not know of it
      failures.push_back(fmt::format("at the wavelength {:g}: {}", point.first, error.what()));
      constexpr double nan = std::numeric_limits<double>::quiet_NaN();
      std::ranges::copy(std::array{1.0, nan, nan, nan, 0.0, nan, nan, nan, 0.0}, row.begin());
      return {.converged = false};
    }
  }

  std::vector<std::string> failures;

 private:
  Config config_at(const TaskPool::Key& point) const {
    const Particle& particle = base_.plan().particle;
    const Int3 box = particle.grid.cells();
    const Index jagged = particle.grid.jagged;
    Config config = at_point(whole_, point);
    config.discretisation = particle.discretisation;
    config.particle.grid.voxels_per_wavelength.reset();
    config.particle.grid.cells = {box.x / jagged, box.y / jagged, box.z / jagged};
    config.particle.seed = particle.granules ? particle.granules->seed : 0;
    config.wanted = {};
    config.wanted.mueller = false;
    config.hardware = hardware_;
    return config;
  }

  const Simulation& base_;
  const Config& whole_;
  HardwareConfig hardware_;
  Communicator alone_;
  Session session_;
  double last_size_ = 0;
};

}  // namespace

Result run_sweep(const Simulation& base, Observer& observer, CheckpointStore& checkpoints) {
  const Config& whole = *base.config().sweep;
  const Context& context = base.context();
  const std::vector<TaskPool::Key> points = points_of(whole);
  base.session().bench.reset();
  const double spare_bytes = base.spare_bytes();
  const int lanes = lanes_for(base, std::ssize(points), spare_bytes);
  std::deque<Chain> chains;
  for (int lane = 0; lane < lanes; ++lane) chains.emplace_back(base, lanes, spare_bytes / 2 / lanes);
  TaskPool pool(context, checkpoints, "sweep", row_size, {lanes, true},
                [&](std::span<TaskPool::Entry> entries, int lane) {
                  for (TaskPool::Entry& entry : entries) entry.report = chains[lane].solve(entry.key, entry.numbers);
                });

  const Index count = std::ssize(points);
  const auto rows_so_far = [&] {
    std::vector<SweepRow> rows;
    for (const TaskPool::Key& point : points) {
      if (!pool.is_done(point)) continue;
      const auto row = pool.numbers(point);
      rows.push_back({point.first,
                      equivalent_radius(base, point),
                      row[0] != 0,
                      pool.report(point).converged,
                      {{{row[1], row[2], row[3], row[4]}, {row[5], row[6], row[7], row[8]}}}});
    }
    return rows;
  };
  pool.complete(in_runs(base, points, lanes * context.job.size() / context.ranks.size()),
                [&](const TaskPool::Key&, Index done) {
                  observer.sweep_rows(rows_so_far);
                  observer.progressed(double(done) / double(count));
                });
  Result result;
  result.sweep = rows_so_far();
  for (const Chain& chain : chains) std::ranges::copy(chain.failures, std::back_inserter(result.warnings));
  for (const TaskPool::Key& point : points) result.solves.absorb(pool.report(point));
  if (!result.solves.converged)
    result.warnings.emplace_back("some points failed or did not converge; spectrum.csv marks them");
  return result;
}

}  // namespace aureole
