#include "jobs/refinement.hpp"

#include "core/memory.hpp"
#include "results/convergence.hpp"
#include "results/extrapolation.hpp"
#include "results/observable.hpp"

namespace aureole {
namespace {

constexpr double rung_ratio = 1.26;  // twice the voxels
constexpr double max_growth = 8.5;   // of the side, over the run's own grid

bool is_extrapolated(const Array& array) {
  const bool is_continuous = array.rule == Rule::additive || array.rule == Rule::amplitude || array.rule == Rule::ratio;
  return is_continuous && !array.has_axis(voxel_axis);
}

/// The same particle on a grid `cells` wide.
Config on_grid(const Simulation& base, Index cells) {
  Config config = base.config();
  const Particle& particle = base.plan().particle;
  config.refinement.reset();
  config.discretisation = particle.discretisation;
  config.wanted.theta_steps = base.plan().theta_steps;
  if (!base.plan().plane) config.wanted.theta_steps.reset();
  if (particle.granules) config.particle.seed = particle.granules->seed;
  GridRequest& grid = config.particle.grid;
  if (!grid.equivalent_radius) grid.size = particle.scale.extent;
  grid.voxels_per_wavelength.reset();
  if (config.particle.shape.cells && config.particle.shape.cells->extent.x > 0) {
    grid.jagged = cells / (particle.grid.cells().x / particle.grid.jagged);
  } else {
    grid.cells = {cells / grid.jagged, 0, 0};
  }
  return config;
}

}  // namespace

Dataset run_refinement(const std::shared_ptr<Simulation>& first, Observer& observer, CheckpointStore& /*checkpoints*/) {
  const Simulation& base = *first;
  const Particle& particle = base.plan().particle;
  const double tolerance = base.config().refinement.value();
  const Index own = particle.grid.cells().x, jagged = particle.grid.jagged;
  // A voxel file can only be subdivided. Other grids keep their parity, which decides where the voxel centres lie.
  const bool listed = base.config().particle.shape.cells && base.config().particle.shape.cells->extent.x > 0;
  const Index unit = listed ? own / jagged : 2 * jagged;
  Index cells = listed ? own : std::max(own % unit + 4 * unit, own - unit * Index(0.3 * double(own) / double(unit)));

  std::vector<std::pair<double, Dataset>> rungs;
  Dataset results;
  SolveReport solves;
  std::string limit = "the finest grid of the ladder";
  while (rungs.size() < min_rungs || double(cells) <= max_growth * double(own)) {
    try {
      Config config = on_grid(base, cells);
      if (results.contains("t_matrix"))
        config.wanted.t_matrix_degree =
            int(std::lround(std::sqrt(double(results.axis("incident_mode").size) / 2 + 1))) - 1;
      const auto simulation = std::make_shared<Simulation>(std::move(config), base.session());
      observer.regridded(simulation);
      Observer silent;
      CheckpointStore none;
      results = simulation->run(silent, none);
      rungs.emplace_back(simulation->plan().particle.scale.side, results);
    } catch (const OutOfMemory&) {
      if (rungs.size() < min_rungs) throw;
      limit = "the memory limit";
      break;
    }
    solves.absorb(solves_of(results));
    observer.changed_course(
        fmt::format("grid {}: Cext = {:.8g}, Cabs = {:.8g}", cells, results.value("Cext"), results.value("Cabs")));
    cells += unit * std::max<Index>(1, std::lround((rung_ratio - 1) * double(cells) / double(unit)));
    if (rungs.size() < min_rungs) continue;
    for (Array& array : results.arrays) {
      std::vector<Rung> ladder;
      for (const auto& [step, earlier] : rungs) {
        const Array* same = earlier.find(array.name);
        if (same != nullptr && same->values.size() == array.values.size())
          ladder.push_back({step, {same->values.data(), same->values.size()}});
      }
      if (!is_extrapolated(array) || ladder.size() < min_rungs) continue;
      Estimate estimate = extrapolate(ladder, particle.discretisation.smooth);
      estimate.error += 3 * base.plan().solver.tolerance * std::abs(estimate.value);
      array.values.assign(std::begin(estimate.value), std::end(estimate.value));
      array.errors.assign(std::begin(estimate.error), std::end(estimate.error));
    }
    const auto is_met = [&](const char* name) {
      return results.at(name).errors[0] <= tolerance * std::abs(results.value(name));
    };
    if (is_met("Cext") && is_met("Cabs")) {
      limit.clear();
      break;
    }
  }
  results.merge(to_dataset(solves));
  if (!limit.empty()) results.warn(fmt::format("-refine reached {} before its tolerance of {:g}", limit, tolerance));
  return results;
}

}  // namespace aureole
