#include "jobs/refinement.hpp"

#include "core/memory.hpp"
#include "jobs/sampled_average.hpp"
#include "jobs/stage_checkpoints.hpp"
#include "model/periodic_plan.hpp"
#include "results/convergence.hpp"
#include "results/error_budget.hpp"
#include "results/grid_limit.hpp"

namespace aureole {
namespace {

/// Work is counted in cells of the box times products, so that a result does not depend on the clock or the machine.
/// At the default tolerance a run may do this much, which is some five seconds of one core; an average twice that; and
/// any run three times the work of its least ladder.
constexpr double usual_work = 2.2e8, average_allowance = 2, least_ladders = 3;
constexpr double set_up_in_products = 20;
/// Below so many voxels in a wavelength in the material, the wave makes most of a band-limited grid's error.
constexpr double wave_limited_voxels = 7;

/// In units of the usual bound. A tighter tolerance than the usual is given more.
double effort_of(const Config& config) {
  return config.refinement_effort.value_or(std::max(1.0, square(default_refinement / config.refinement.value())));
}

/// Passes on all that a rung tells but its results, which are not yet the run's.
class RungObserver final : public Observer {
 public:
  explicit RungObserver(Observer& run) : run_(run) {}
  void solving(Polarization polarization, std::span<const CVec3> alphas) override {
    run_.solving(polarization, alphas);
  }
  void started(Guess chosen, double residual) override { run_.started(chosen, residual); }
  void stepped(Index iteration, double residual, const std::function<Vector()>& solution) override {
    run_.stepped(iteration, residual, solution);
  }
  void changed_course(const std::string& reason) override { run_.changed_course(reason); }
  void solved(const SolveReport& report) override { run_.solved(report); }
  void progressed(double fraction) override { run_.progressed(fraction); }

 private:
  Observer& run_;
};

/// The grids that a refinement has solved on.
class Ladder {
 public:
  Ladder(const std::shared_ptr<Simulation>& planned, Observer& observer, CheckpointStore& checkpoints)
      : planned_(planned),
        config_(planned->config()),
        observer_(observer),
        checkpoints_(checkpoints),
        finished_(checkpoints.recall_pack("grids")) {}

  void climb_to(Index rung) {
    const DatasetPack::Key key{double(rung), 0};
    const std::shared_ptr<Simulation> simulation = simulation_on(rung);
    observer_.regridded(simulation);
    Dataset results = finished_.contains(key) ? finished_.at(key) : solve(*simulation, rung);

    const Particle& particle = simulation->plan().particle;
    double densest = 1;
    for (const Complex m : config_.particle.used_indices()) densest = std::max(densest, m.real());
    const bool is_wave_limited =
        particle.discretisation.band_limited && particle.voxels_per_wavelength() / densest < wave_limited_voxels;
    const SolveReport own = solves_of(results);
    solves_.absorb(own);
    last_work = product_cells(simulation->plan()) * (double(own.products) + set_up_in_products);
    work += last_work;
    observer_.changed_course(
        fmt::format("on this grid Cext = {:.8g} and Cabs = {:.8g}", results.value("Cext"), results.value("Cabs")));
    grids.push_back({particle.scale.side, is_wave_limited, std::move(results)});
    finest_warnings_ = simulation->plan().warnings;
    keys_.push_back(key);
    last_rung = rung;
  }

  /// Adds what only the finest grid has, and the solves of all.
  Dataset finish(Dataset limit) {
    limit.merge(std::move(at_voxels_));
    limit.merge(to_dataset(solves_));
    planned_->add_new_warnings(finest_warnings_, limit);
    for (const GridResults& grid : grids) {
      if (solves_of(grid.results).converged) continue;
      for (const std::string& warning : grid.results.warnings) limit.warn(warning);
    }
    return limit;
  }

  bool has_converged() const { return solves_.converged; }

  std::vector<GridResults> grids;
  Index last_rung = 0;
  double work = 0, last_work = 0;

 private:
  /// All rungs must have the same angles, and the same modes in their T-matrices.
  std::shared_ptr<Simulation> simulation_on(Index rung) const {
    const bool fixes_degree = !grids.empty() && config_.wanted.t_matrix && config_.wanted.t_matrix_degree == 0;
    if (rung == config_.ladder.back() && !fixes_degree) return planned_;
    Config config = on_rung(config_, rung);
    if (planned_->plan().plane) config.wanted.theta_steps = planned_->plan().theta_steps;
    // A grid that a device cannot hold would take the CPU a hundred times as long as those before it.
    if (rung > config_.ladder.back() && planned_->hardware().accelerators)
      config.hardware.backend = BackendKind::opencl;
    if (fixes_degree) {  // there are 2 l (l + 2) modes up to the degree l
      const auto modes = double(grids.front().results.axis("incident_mode").size);
      config.wanted.t_matrix_degree = int(std::lround(std::sqrt(modes / 2 + 1))) - 1;
    }
    return std::make_shared<Simulation>(std::move(config), planned_->session());
  }

  Dataset solve(Simulation& simulation, Index rung) {
    RungObserver observer(observer_);
    StageCheckpoints checkpoints(checkpoints_, fmt::format("grid {} ", rung), "grids", finished_,
                                 simulation.context().job.is_root());
    // This rung is kept as a solution, not as a result, so its fields can always be had again.
    checkpoints.before_saving = [this] {
      for (std::size_t i = 0; i < grids.size(); ++i) {
        if (!finished_.contains(keys_[i])) finished_.add(keys_[i], grids[i].results);
      }
    };
    const AverageLadder averages{finished_, grids.empty(), effort_of(config_)};
    Dataset results = simulation.run(observer, checkpoints, &averages);
    at_voxels_ = {};
    for (Array& array : results.arrays) {
      if (array.has_axis(voxel_axis)) at_voxels_.set(array, results.axes_of(array), std::move(array.values));
    }
    results.erase_if([](const Array& array) { return array.has_axis(voxel_axis); });
    return results;
  }

  const std::shared_ptr<Simulation>& planned_;
  const Config& config_;
  Observer& observer_;
  CheckpointStore& checkpoints_;
  DatasetPack finished_;
  std::vector<DatasetPack::Key> keys_;  // of the grids
  Dataset at_voxels_;
  SolveReport solves_;
  std::vector<std::string> finest_warnings_;
};

double work_bound(const Config& config, double least_ladder_work) {
  const double allowance = config.has_many_solves() ? average_allowance : 1;
  return effort_of(config) * std::max(usual_work * allowance, least_ladders * least_ladder_work);
}

}  // namespace

Dataset run_refinement(const std::shared_ptr<Simulation>& planned, Observer& observer, CheckpointStore& checkpoints) {
  const Config& config = planned->config();
  const double tolerance = config.refinement.value();
  Ladder ladder(planned, observer, checkpoints);
  for (const Index rung : config.ladder) ladder.climb_to(rung);
  const double bound = work_bound(config, ladder.work);
  while (true) {
    Dataset limit = grid_limit(config, ladder.grids);
    const BudgetUse use = largest_use(limit);
    observer.changed_course(fmt::format("the largest estimated error is {:.2g}%, in {}", 100 * use.error, use.name));
    if (use.tolerance_met() <= tolerance || !ladder.has_converged()) return ladder.finish(std::move(limit));

    const Index next = next_rung(config, ladder.last_rung);
    std::string stop =
        fmt::format("its bound on effort; -refine {:g} {:g} allows more", tolerance, 10 * effort_of(config));
    const bool lacks_orientations = largest_use(ladder.grids.back().results).tolerance_met() > tolerance;
    const double next_work = ladder.last_work * cube(double(next) / double(ladder.last_rung));
    try {
      if (!lacks_orientations && ladder.work + next_work <= bound) {
        ladder.climb_to(next);
        continue;
      }
    } catch (const OutOfMemory&) {
      stop = "the limit of memory";
    }
    limit.warn(fmt::format("the estimated error of {} is {:.2g}%, above its tolerance of {:g}%: refinement reached {}",
                           use.name, 100 * use.error, 100 * use.leeway * tolerance, stop));
    return ladder.finish(std::move(limit));
  }
}

}  // namespace aureole
