#include "jobs/sweep.hpp"

#include <bit>
#include <deque>
#include <ranges>
#include <utility>

#include "core/memory.hpp"
#include "jobs/job.hpp"
#include "jobs/stage_checkpoints.hpp"
#include "jobs/task_pool.hpp"
#include "model/ladder.hpp"
#include "model/point_cost.hpp"
#include "results/combine.hpp"
#include "results/convergence.hpp"

namespace aureole {
namespace {

/// Averages have no solutions to hand on to the next point, and many solves of their own to share out.
bool has_averages(const Simulation& base) { return base.config().light.average && !base.config().wanted.polarimetry; }

/// How many threads would best take points of their own. On the CPU, small boxes gain more from that than from sharing
/// each product. A device joins the launches of many, but the grids of a refinement are not known to fit side by side.
int useful_lanes(const Simulation& base) {
  constexpr double cells_per_thread = 30'000;  // above which threads share a product well
  const Hardware& hardware = base.hardware();
  const HardwareConfig& asked = base.config().hardware;
  const int threads = base.context().threads.count();
  if (base.context().ranks.size() > 1) return 1;
  if (has_averages(base)) return asked.backend == BackendKind::opencl || asked.device ? 1 : threads;
  if (base.config().has_many_solves()) return 1;
  if (hardware.accelerators) return base.config().refinement ? int(hardware.devices.size()) : hardware.lanes;
  return cell_count(base.plan().particle.grid.box) < cells_per_thread * threads ? threads : 1;
}

int lanes_for(const Simulation& base, Index points, double spare_bytes) {
  const Context& context = base.context();
  constexpr double light_average_bytes = 100 * megabyte;
  const double bytes = has_averages(base) ? light_average_bytes : base.hardware().host_bytes(base.memory());
  const Index most = std::min(points / (2 * context.job.size()), Index(spare_bytes / 2 / bytes));
  const Index lanes = std::clamp<Index>(most, 1, useful_lanes(base));
  const double mean = context.job.total(double(lanes)) / context.job.size();
  return context.job.all(double(lanes) == mean) ? int(lanes) : 1;
}

/// Takes from the costs those of the averages that all threads, devices and ranks had better solve together, and
/// returns their points, the cheapest first. In a table over sizes the last few points are most of the work.
std::vector<Index> take_shared_points(std::map<Index, double>& costs, const Simulation& base) {
  constexpr double light_average = 5e6;  // some seconds of one core, of which much is set-up
  constexpr double points_for_each_group = 4;
  const Context& context = base.context();
  double most = light_average;
  if (context.job.all(context.threads.count() == 1)) {
    const double total = std::ranges::fold_left(costs | std::views::values, 0.0, std::plus{});
    most = std::max(most, total * context.ranks.size() / (points_for_each_group * context.job.size()));
  }
  std::vector<Index> shared;
  for (const auto& [point, cost] : costs) {
    if (has_averages(base) && cost > most) shared.push_back(point);
  }
  std::ranges::stable_sort(shared, {}, [&](Index point) { return costs.at(point); });
  for (const Index point : shared) costs.erase(point);
  return shared;
}

/// Within a point, which may have much to save, it saves only at a time that was asked for, or after a signal.
class PointCheckpoints final : public StageCheckpoints {
 public:
  PointCheckpoints(CheckpointStore& run, Index point, const DatasetPack& done, Communicator& job)
      : StageCheckpoints(run, fmt::format("point {} ", point), "sweep", done, job.is_root()), job_(job) {}
  bool is_due() override { return (is_planned() || job_.any(is_signalled())) && StageCheckpoints::is_due(); }
  bool wants_last() const override { return false; }

 private:
  Communicator& job_;
};

/// The fastest variable that has several values. Solutions are followed along it.
std::size_t followed_variable(const SweepPoints& points) {
  std::size_t along = points.variables().size() - 1;
  while (along > 0 && points.variables()[along].values.size() == 1) --along;
  return along;
}

/// The order in which each worker takes its points, and which of them are anchors; see WarmStart.
struct Tour {
  std::vector<TaskPool::Bundle> bundles;
  std::vector<bool> anchors;
};

/// A solution is found far better between others than beyond them. That needs room for those of a whole line.
bool goes_coarse_to_fine(const Simulation& base, double bytes_for_each_lane) {
  constexpr double vectors_held = 160;
  const double vector = sizeof(CVec3) * double(base.plan().particle.voxels.total) / base.context().ranks.size();
  return base.context().job.all(!base.config().light.average && !base.config().solver.save_memory &&
                                vectors_held * vector < bytes_for_each_lane);
}

/// The points of a run, line by line: first its two ends, and then ever more finely between them.
std::vector<Index> coarse_to_fine(Range run, Index line_length, std::vector<bool>& anchors) {
  std::vector<Index> order = std::views::iota(run.begin, run.end) | std::ranges::to<std::vector>();
  const auto coarseness = [&](Index point) {
    const Index start = point / line_length * line_length, first = std::max(run.begin, start),
                last = std::min(run.end, start + line_length) - 1;
    return std::countr_zero(std::uint64_t(point == last ? 0 : point - first));
  };
  std::ranges::stable_sort(order, {}, [&](Index point) { return std::pair(point / line_length, -coarseness(point)); });
  constexpr Index shortest_line = 8;  // in which a basis can pay for its anchors
  for (const Index point : order)
    anchors[point] = coarseness(point) > 0 && std::min(run.size(), line_length) >= shortest_line;
  return order;
}

/// Each worker gets a run of neighbouring points of about the same cost, in bundles that the workers take in turn.
Tour in_runs(const SweepPoints& points, const std::map<Index, double>& wanted, int workers, bool is_coarse_to_fine) {
  std::vector<double> costs(points.size());
  for (const auto& [point, cost] : wanted) costs[point] = cost;
  const Index steps = std::max<Index>(ceil_div(std::ssize(wanted), workers), 1);
  const std::vector<Index> cuts = balanced_cuts(costs, int(steps * workers));
  const Index line_length = std::ssize(points.variables()[followed_variable(points)].values);
  Tour tour{std::vector<TaskPool::Bundle>(steps * workers), std::vector<bool>(points.size())};
  for (Index worker = 0; worker < workers; ++worker) {
    const Range run{cuts[worker * steps], cuts[(worker + 1) * steps]};
    std::vector<Index> order = coarse_to_fine(run, is_coarse_to_fine ? line_length : 1, tour.anchors);
    std::erase_if(order, [&](Index point) { return !wanted.contains(point); });
    auto next = order.begin();
    for (Index step = 0; step < steps; ++step) {
      for (Index i = cuts[worker * steps + step]; i < cuts[worker * steps + step + 1]; ++i) {
        if (wanted.contains(i)) tour.bundles[step * workers + worker].push_back(key_of_point(*next++));
      }
    }
  }
  return tour;
}

/// For points that have nothing to hand on. The workers then finish together, on the cheapest.
Tour dearest_first(const SweepPoints& points, const std::map<Index, double>& costs) {
  Tour tour{{}, std::vector<bool>(points.size())};
  for (const Index point : costs | std::views::keys) tour.bundles.push_back({key_of_point(point)});
  std::ranges::stable_sort(tour.bundles, std::greater{},
                           [&](const auto& keys) { return costs.at(Index(keys[0].first)); });
  return tour;
}

Dataset failed_point(const std::string& reason) {
  Dataset results = to_dataset(SolveReport{});
  results.find("status")->values = {double(Status::failed)};
  results.warn(reason);
  return results;
}

/// Solves points one after another, each from the set-up and the solutions of those before.
class Chain {
 public:
  Chain(const SweepPoints& points, const Simulation& base, Communicator& ranks, int lane, int lanes, double spare_bytes)
      : points_(points),
        base_(base),
        hardware_(base.config().hardware),
        session_{lanes > 1 ? alone_ : ranks, base.context().timer, base.session().accelerators,
                 base.session().cancelled} {
    // The points of a refined sweep have grids of every size, so each chooses for itself.
    if (!base.config().refinement || lanes > 1)
      hardware_.backend = base.hardware().accelerators ? BackendKind::opencl : BackendKind::cpu;
    if (lanes > 1 && has_averages(base)) {  // these are light
      hardware_.backend = BackendKind::cpu;
      hardware_.threads = 1;
      hardware_.synchronise_phases = false;
    } else if (lanes > 1) {
      session_.threads = std::make_shared<Threads>(base.context().threads);
      hardware_.threads = session_.threads->count();
      hardware_.synchronise_phases = false;
      const std::vector<int>& devices = base.hardware().devices;
      if (!devices.empty()) hardware_.device = devices[lane % devices.size()];
    }
    session_.continuation.emplace().bytes = base.config().solver.save_memory ? 0 : spare_bytes;
  }

  Dataset solve(Index point, bool is_anchor, CheckpointStore& checkpoints) {
    move_to(point);
    session_.continuation.value().is_anchor = is_anchor;
    try {
      Observer silent;
      const auto simulation = std::make_shared<Simulation>(config_at(point), session_);
      Dataset results = run_point(simulation, silent, checkpoints);
      gather_voxels(results, session_.ranks);
      if (simulation->config().refinement) return results;  // it has the warnings of its finest grid
      base_.add_new_warnings(simulation->plan().warnings, results);
      return results;
    } catch (const Error& error) {
      if (session_.ranks.size() > 1) throw;  // the other ranks may not know of it
      return failed_point(error.what());
    }
  }

 private:
  /// Solutions are smoother in the frequency than in the wavelength.
  void move_to(Index point) {
    const std::vector<SweepVariable>& variables = points_.variables();
    const std::size_t along = followed_variable(points_);
    const double value = points_.values_at(point)[along];
    Continuation& continuation = session_.continuation.value();
    continuation.position = variables[along].name == "wavelength" ? 1 / value : value;
    continuation.line = point / std::ssize(variables[along].values);
    continuation.shape = points_.family_of(point);
  }

  Config config_at(Index point) {
    Config config = plan_ladder(points_.at(point));
    config.hardware = hardware_;
    if (const auto& granules = base_.plan().particle.granules; granules && !config.particle.seed)
      config.particle.seed = granules->seed;
    if (base_.plan().plane) config.wanted.theta_steps = base_.plan().theta_steps;
    GridRequest& grid = config.particle.grid;
    if (config.refinement || grid.cells.x > 0 || config.particle.shape.cells) return config;
    // A family shares the grid of its most demanding point, so that its results show no steps.
    if (const Index family = points_.family_of(point); std::exchange(family_, family) != family)
      shared_cells_ = cells_across(choose_grid(points_.at(points_.most_demanding(family))));
    if (grid.size || grid.equivalent_radius || config.particle.shape.own_size) grid.voxels_per_wavelength.reset();
    grid.cells.x = shared_cells_;
    return config;
  }

  const SweepPoints& points_;
  const Simulation& base_;
  HardwareConfig hardware_;
  Communicator alone_;
  Session session_;
  Index family_ = -1, shared_cells_ = 0;
};

}  // namespace

DatasetPack solve_points(const SweepPoints& points, const Simulation& base, Observer& observer,
                         CheckpointStore& checkpoints) {
  const Context& context = base.context();
  base.session().grids.clear();
  const bool is_alone = context.job.size() == 1 && context.threads.count() == 1 && !has_averages(base);
  std::map<Index, double> costs;
  for (const Index point : points.wanted()) costs[point] = is_alone ? 1 : point_cost(points.at(point));
  const std::vector<Index> shared = take_shared_points(costs, base);
  const double spare_bytes = base.spare_bytes();
  const int lanes = lanes_for(base, std::ssize(costs), spare_bytes);
  std::deque<Chain> chains;
  for (int lane = 0; lane < lanes; ++lane)
    chains.emplace_back(points, base, context.ranks, lane, lanes, spare_bytes / 2 / lanes);
  const int workers = lanes * context.job.size() / context.ranks.size();
  const bool is_in_runs = !has_averages(base) || workers == 1;
  const Tour tour = is_in_runs ? in_runs(points, costs, workers, goes_coarse_to_fine(base, spare_bytes / 2 / lanes))
                               : dearest_first(points, costs);
  TaskPool pool(context, checkpoints, "sweep", {lanes, is_in_runs}, [&](const TaskPool::Bundle& keys, int lane) {
    CheckpointStore none;
    std::vector<Dataset> results;
    for (const TaskPool::Key& key : keys)
      results.push_back(chains[lane].solve(Index(key.first), tour.anchors[Index(key.first)], none));
    return results;
  });

  DatasetPack& done = pool.results();
  const auto scalars_so_far = [&] {
    return stack(axes_of(points.variables()), [&](Index point) {
      Dataset results = done.contains(key_of_point(point)) ? done.at(key_of_point(point)) : Dataset{};
      results.erase_if([&](const Array& array) { return !results.is_scalar_or_vector(array); });
      return results;
    });
  };
  const auto tell_of = [&](Index point) { observer.point_done(point, [&] { return done.at(key_of_point(point)); }); };
  const auto progress = [&](std::span<const TaskPool::Key> keys) {
    for (const TaskPool::Key& key : keys) tell_of(Index(key.first));
    if (done.size() < std::ssize(points.wanted())) observer.swept(scalars_so_far);
    observer.progressed(double(done.size()) / double(points.wanted().size()));
  };
  for (const Index point : points.wanted()) {
    if (done.contains(key_of_point(point))) tell_of(point);
  }
  if (!costs.empty()) pool.complete(tour.bundles, progress);
  chains.clear();

  Chain together(points, base, context.job, 0, 1, spare_bytes / 2);
  for (const Index point : shared) {
    const std::array key{key_of_point(point)};
    if (done.contains(key.front())) continue;
    PointCheckpoints within(checkpoints, point, done, context.job);
    done.add(key.front(), together.solve(point, false, within));
    progress(key);
    if (checkpoints.is_due()) pool.save(false);
  }
  return std::move(done);
}

Dataset run_sweep(const SweepPoints& points, const Simulation& base, Observer& observer, CheckpointStore& checkpoints) {
  const DatasetPack done = solve_points(points, base, observer, checkpoints);
  Dataset results = stack(axes_of(points.variables()), [&](Index point) {
    return done.contains(key_of_point(point)) ? done.at(key_of_point(point)) : Dataset{};
  });
  if (!solves_of(results).converged) results.warn("some points failed or did not converge; spectrum.csv marks them");
  return results;
}

}  // namespace aureole
