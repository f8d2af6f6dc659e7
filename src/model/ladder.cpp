#include "model/ladder.hpp"

#include <bit>

#include "model/particle.hpp"
#include "model/periodic_grid.hpp"
#include "model/resolution.hpp"

namespace aureole {
namespace {

/// The residual, over the tolerance. It then changes a result by a hundredth of its tolerance, and seldom by a tenth.
constexpr double residual_share = 0.05;
/// No optional need takes the least ladder's last box beyond so many cells. A metal takes ten times the iterations.
constexpr double max_cells_for_dielectric = 2e6, max_cells_for_metal = 4e5;

/// A list of voxels can only be subdivided, so its rungs are values of -jagged. Other rungs are cells along x.
bool is_subdivided(const Config& config) {
  return config.particle.shape.cells && config.particle.shape.cells->extent.x > 0;
}

/// Whether the user has left the grid to the program, for a body that any grid can hold.
bool is_grid_free(const Config& config) {
  const ParticleConfig& particle = config.particle;
  const GridRequest& grid = particle.grid;
  const bool has_size = grid.size || grid.equivalent_radius || particle.shape.own_size;
  const bool is_named = grid.cells.x > 0 || grid.voxels_per_wavelength || grid.jagged > 1;
  const bool is_tied_to_voxels = particle.shape.cells || particle.granules || !config.light.beam.files.empty() ||
                                 !config.solver.initial_files.empty();
  return has_size && !is_named && !is_tied_to_voxels;
}

bool wants_addas_numbers(const Config& config) {
  const FormulationConfig& asked = config.formulation;
  return config.follows_adda || asked.scheme == Scheme::classic || asked.polarizability || asked.interaction;
}

/// Rounds up to three binary digits, or more for long sides. Rungs are then even, which keeps the voxels' centres in
/// like places, and the points of a sweep meet on the same grids.
Index standard_cells(double cells) {
  const auto whole = std::uint64_t(std::clamp(std::ceil(cells - 1e-9), 1.0, 2.0 * longest_side));
  const int digits = whole <= 48 ? 3 : 5;
  return round_up(Index(whole), Index{1} << std::max(int(std::bit_width(whole)) - digits, 0));
}

std::size_t least_rungs(const Config& config, Index first) {
  if (convergence_of(config) == Convergence::linear) return is_subdivided(config) ? 3 : 4;
  // Two rungs tell the error less surely than three, which only a large box cannot afford.
  // An average takes hundreds of solves, and its results scatter less from grid to grid.
  constexpr double large_box = 30'000, large_box_of_average = 8'000;
  const double cells = cube(double(first)) * product(config.particle.shape.extent);
  const bool is_large = cells > (config.light.average ? large_box_of_average : large_box);
  return config.discretisation.value().band_limited && is_large ? 2 : 3;
}

std::vector<Index> ladder_from(const Config& config, Index first) {
  std::vector<Index> ladder{first};
  while (ladder.size() < least_rungs(config, first)) ladder.push_back(next_rung(config, ladder.back()));
  return ladder;
}

/// The least ladder that ends on the user's own grid, or as near above it as it can.
std::vector<Index> ladder_up_to(const Config& config, Index own) {
  constexpr Index min_cells = 6;
  Index first = std::min(own, min_cells);
  while (ladder_from(config, first + 2).back() <= own) first += 2;
  std::vector<Index> ladder = ladder_from(config, first);
  ladder.back() = std::max(ladder.back(), own);
  return ladder;
}

/// The cells along x from which the ladder starts, with the configuration's discretisation.
Index first_cells(const Config& config, const Features& features, double extent) {
  const Vec3 ratios = config.particle.grid.voxel_ratios.value_or(Vec3{1, 1, 1});
  const double longest_over_x = std::max({ratios.x, ratios.y, ratios.z}) / ratios.x;
  const bool has_metal = std::ranges::any_of(config.particle.used_indices(), is_metal);
  const double growth = double(ladder_from(config, 16).back()) / 16;
  const double affordable =
      std::cbrt((has_metal ? max_cells_for_metal : max_cells_for_dielectric) / product(config.particle.shape.extent)) /
      growth;
  double cells = 1;
  for (const ResolutionNeed& need : resolution_needs(config, config.discretisation.value(), features, extent))
    cells =
        std::max(cells, need.kind == ResolutionNeed::Kind::wave ? need.cells() : std::min(need.cells(), affordable));
  return standard_cells(cells * longest_over_x);
}

/// The periods round a grid, so a larger rung need not give smaller voxels along every axis.
bool refines_periodic_grid(const Config& config, Index rung, Index next) {
  const auto sides_on = [&](Index cells) {
    const Config own = on_rung(config, cells);
    const Discretisation& discretisation = own.discretisation.value();
    const Grid alone = choose_grid(own.particle.shape, own.particle.grid, wave_scale(own, discretisation));
    const Grid grid = fit_to_periods(own, alone, discretisation.lattice);
    return 1 / (grid.span() * grid.sides.x) * grid.sides;
  };
  constexpr double least_step = 0.92;
  const Vec3 coarse = least_step * sides_on(rung), fine = sides_on(next);
  return fine.x < coarse.x && fine.y < coarse.y && fine.z < coarse.z;
}

/// The filter needs fewer voxels, but suits a problem only from some grid on. So it is tried on its own first grid.
void choose_free_ladder(Config& config) {
  const Shape& shape = config.particle.shape;
  const Features features = probe_features(shape);
  const GridRequest& grid = config.particle.grid;
  const double extent = grid.equivalent_radius ? *grid.equivalent_radius * std::cbrt(4 * pi / (3 * features.volume))
                                               : grid.size.value_or(shape.own_size.value_or(0));
  if (!std::isnormal(extent)) throw Error("the particle is too sparse to choose a grid for; give -grid");
  config.discretisation = {.lattice = true, .smooth = true, .band_limited = true};
  Config trial = on_rung(config, first_cells(config, features, extent));
  trial.discretisation.reset();
  config.discretisation = discretisation_of(trial);
  config.ladder = ladder_from(config, first_cells(config, features, extent));
}

/// With a grid given, the size may follow from it, and must then stay as it is on that grid.
void choose_ladder_around_grid(Config& config) {
  config.discretisation = discretisation_of(config);
  GridRequest& request = config.particle.grid;
  const Grid grid = choose_grid(config);
  if (!request.size && !request.equivalent_radius && !config.particle.shape.own_size)
    request.size = nominal_extent(config, grid);
  request.voxels_per_wavelength.reset();
  config.ladder = is_subdivided(config) ? ladder_from(config, grid.jagged) : ladder_up_to(config, cells_across(grid));
}

}  // namespace

Convergence convergence_of(const Config& config) {
  const bool is_dielectric = std::ranges::none_of(config.particle.used_indices(), is_metal);
  if (!config.discretisation.value().smooth || !is_dielectric) return Convergence::linear;
  return config.particle.periods ? Convergence::quadratic : Convergence::fast;
}

Config plan_ladder(Config config) {
  const bool is_free = is_grid_free(config);
  if (config.refines_by_default && !config.refinement && is_free && !wants_addas_numbers(config))
    config.refinement = default_refinement;
  if (!config.refinement) return config;
  validate(config);
  SolverConfig& solver = config.solver;
  if (!solver.tolerance_given && solver.tolerance == SolverConfig{}.tolerance && !config.follows_adda)
    solver.tolerance = residual_share * *config.refinement;
  is_free ? choose_free_ladder(config) : choose_ladder_around_grid(config);
  const Index planned = config.ladder.back();
  return on_rung(std::move(config), planned);
}

Config on_rung(Config config, Index rung) {
  if (is_subdivided(config)) {
    config.particle.grid.jagged = rung;
  } else {
    config.particle.grid.cells = {rung, 0, 0};
  }
  return config;
}

Index next_rung(const Config& config, Index rung) {
  constexpr double growth = 1.2, filtered_growth = 1.25;
  const double wanted = double(rung) * (config.discretisation.value().band_limited ? filtered_growth : growth);
  if (is_subdivided(config)) return Index(std::ceil(wanted));
  // The grid of a thin body on a substrate changes only with its count of layers.
  const auto layers = [&](Index cells) { return fitted_layers(config.particle.shape, config.particle.grid, cells); };
  Index next = standard_cells(wanted);
  while (config.particle.periods && !refines_periodic_grid(config, rung, next)) next = standard_cells(double(next + 1));
  const bool fits_height = config.light.gap && config.discretisation->smooth && !config.particle.periods;
  return fits_height && layers(next) == layers(rung) ? next_rung(config, next) : next;
}

}  // namespace aureole
