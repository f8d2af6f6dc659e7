#include "jobs/refinement.hpp"

#include "core/memory.hpp"

namespace aureole {
namespace {

constexpr std::size_t min_rungs = 5;
constexpr double rung_ratio = 1.26;  // twice the voxels
constexpr double max_growth = 8.5;   // of the side, over the run's own grid

/// Visits the numbers that are extrapolated, in a fixed order.
void for_numbers(Result& result, auto visit) {
  for (auto& [name, sections] : result.cross_sections) {
    for (double* value : {&sections.extinction, &sections.absorption}) visit(*value);
    if (sections.scattering) visit(*sections.scattering);
    for (auto& derived : sections.derived) visit(derived.value);
    const auto visit_vector = [&](Vec3& v) {
      for (int axis = 0; axis < 3; ++axis) visit(v[axis]);
    };
    for (auto* vector : {&sections.scattering_vector, &sections.asymmetry}) {
      if (*vector) visit_vector(**vector);
    }
    if (sections.pressure)
      for (Vec3* v : {&sections.pressure->incident, &sections.pressure->scattered}) visit_vector(*v);
    if (sections.decay)
      for (double* value : {&sections.decay->total, &sections.decay->nonradiative}) visit(*value);
  }
  for (auto& [name, table] : result.tables) {
    for (MuellerMatrix& matrix : table.mueller) std::ranges::for_each(matrix, visit);
    for (AmplitudeMatrix& matrix : table.amplitude)
      std::ranges::for_each(std::span(reinterpret_cast<double*>(matrix.data()), 8), visit);
  }
  for (OrientationRow& row : result.orientations) {
    for (Polarized& light : row.by_polarization) {
      for (double* value : {&light.extinction, &light.absorption, &light.unabsorbed}) visit(*value);
    }
  }
}

void assign(Result& result, const Values& numbers) {
  std::size_t next = 0;
  for_numbers(result, [&](double& value) { value = numbers[next++]; });
}

struct Rung {
  double step;  // the voxel's side
  Values numbers;
};

struct Fit {
  Values limit, scatter;
};

/// The least-squares fit of limit + c step^order, in which a rung's error is taken to go as step^order too.
Fit fit(std::span<const Rung> rungs, double order) {
  const auto term = [&](const Rung& rung) { return std::pow(rung.step / rungs.back().step, order); };
  double s0 = 0, s1 = 0, s2 = 0;
  Values y0(rungs[0].numbers.size()), y1 = y0, squares = y0;
  for (const Rung& rung : rungs) {
    const double t = term(rung), weight = 1 / (t * t);
    s0 += weight;
    s1 += weight * t;
    s2 += weight * t * t;
    y0 += weight * rung.numbers;
    y1 += weight * t * rung.numbers;
  }
  const double determinant = s0 * s2 - s1 * s1;
  const Values limit = (s2 * y0 - s1 * y1) / determinant, slope = (s0 * y1 - s1 * y0) / determinant;
  for (const Rung& rung : rungs) squares += std::pow((rung.numbers - limit) / term(rung) - slope, 2.0);
  return {limit, std::sqrt(squares * (s2 / determinant / double(rungs.size() - 2)))};
}

/// The limit of the least-squares parabola, which follows errors of first and second order that pull opposite ways.
Values parabola_limit(std::span<const Rung> rungs) {
  Sym3 normal{};
  const auto powers = [&](const Rung& rung) {
    return Vec3{rungs.back().step / rung.step, 1, rung.step / rungs.back().step};
  };  // over the step, as its weight
  for (const Rung& rung : rungs) normal = normal + Sym3::dyadic(0, 1, powers(rung));
  Values limit(rungs[0].numbers.size());
  for (const Rung& rung : rungs)
    limit += (inverse(normal) * to_complex(powers(rung))).x.real() * powers(rung).x * rung.numbers;
  return limit;
}

struct Estimate {
  Values value, error;
};

/// The error covers the scatter about the fit, its drift as the finest rung joins, and doubt about the order.
Estimate extrapolate(std::span<const Rung> rungs, bool smooth) {
  // With a smooth boundary the order goes from 2 at low contrast to 1 at high; a staircase has 1.
  const double order = smooth ? 1.3 : 1, doubt = smooth ? 0.8 : 0.1;
  const auto latest = rungs.last(min_rungs - 1);
  const Fit best = fit(latest, order), earlier = fit(rungs.last(min_rungs).first(min_rungs - 1), order);
  const Values correction = std::abs(best.limit - rungs.back().numbers);
  return {best.limit, best.scatter + std::abs(best.limit - earlier.limit) + doubt * correction +
                          std::abs(best.limit - parabola_limit(rungs.last(std::min(rungs.size(), min_rungs + 2))))};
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

Result run_refinement(const Simulation& base, Observer& observer) {
  const Particle& particle = base.plan().particle;
  const double tolerance = base.config().refinement.value();
  const Index own = particle.grid.cells().x, jagged = particle.grid.jagged;
  // A voxel file can only be subdivided. Other grids keep their parity, which decides where the voxel centres lie.
  const bool listed = base.config().particle.shape.cells && base.config().particle.shape.cells->extent.x > 0;
  const Index unit = listed ? own / jagged : 2 * jagged;
  Index cells = listed ? own : std::max(own % unit + 4 * unit, own - unit * Index(0.3 * double(own) / double(unit)));

  std::vector<Rung> rungs;
  Result result;
  Estimate estimate;
  SolveReport solves;
  std::string limit = "the finest grid of the ladder";
  for (double error = 1;
       error > tolerance && (rungs.size() < min_rungs || double(cells) <= max_growth * double(own));) {
    try {
      Simulation simulation(on_grid(base, cells), base.session());
      Observer silent;
      CheckpointStore none;
      result = simulation.run(silent, none);
      rungs.push_back({simulation.plan().particle.scale.side, {}});
    } catch (const OutOfMemory&) {
      if (rungs.size() < min_rungs) throw;
      limit = "the memory limit";
      break;
    }
    solves.absorb(result.solves);
    std::vector<double> numbers;
    for_numbers(result, [&](double value) { numbers.push_back(value); });
    rungs.back().numbers = Values(numbers.data(), numbers.size());
    observer.changed_course(fmt::format("grid {}: Cext = {:.8g}, Cabs = {:.8g}", cells, numbers[0], numbers[1]));
    cells += unit * std::max<Index>(1, std::lround((rung_ratio - 1) * double(cells) / double(unit)));
    if (rungs.size() < min_rungs) continue;
    estimate = extrapolate(rungs, particle.discretisation.smooth);
    estimate.error += 3 * base.plan().solver.tolerance * std::abs(estimate.value);
    error = 0;
    for (const std::size_t i : {0, 1})
      error = std::max(error, estimate.error[i] / std::max(std::abs(estimate.value[i]), 1e-300));
    if (error <= tolerance) limit.clear();
  }

  Result errors = result;
  assign(result, estimate.value);
  assign(errors, estimate.error);
  for (std::size_t i = 0; i < result.cross_sections.size(); ++i) {
    result.cross_sections[i].value.errors = std::make_shared<CrossSections>(errors.cross_sections[i].value);
    observer.cross_sections(result.cross_sections[i]);
  }
  for (auto& [name, table] : errors.tables) result.tables.push_back({name + "_error", std::move(table)});
  result.solves = solves;
  if (!limit.empty())
    result.warnings.push_back(fmt::format("-refine reached {} before its tolerance of {:g}", limit, tolerance));
  return result;
}

}  // namespace aureole
