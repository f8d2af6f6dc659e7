#include "model/particle.hpp"

#include <random>

#include "model/periodic_grid.hpp"
#include "model/periodic_plan.hpp"
#include "model/tensor_materials.hpp"
#include "shapes/boundary.hpp"

namespace aureole {

Discretisation discretisation_of(const Config& config) {
  if (config.discretisation) return *config.discretisation;
  return choose_discretisation(config, config.particle.used_indices());
}

namespace {

std::vector<CVec3> indices_by_domain(const ParticleConfig& config) {
  std::vector<CVec3> indices(config.domains());
  for (int domain = 0; domain < config.domains(); ++domain) indices[domain] = config.indices_of(domain);
  return indices;
}

LayerSource boundary_of(const Shape& shape, Threads& threads, Particle& particle) {
  if (particle.discretisation.band_limited) return filtered_boundary(shape, particle.grid, threads, particle.cuts);
  if (particle.discretisation.smooth) return smooth_boundary(shape, particle.grid, threads, particle.cuts);
  return staircase(shape, particle.grid, threads);
}

void place_voxels(const LayerSource& source, int domains, Communicator& ranks, Particle& particle) {
  particle.voxels = distribute(particle.grid.box, source, ranks);
  const std::vector<Run>& runs = particle.voxels.runs;
  if (particle.discretisation.smooth && !particle.discretisation.band_limited)
    particle.interfaces = find_interfaces(runs, particle.cuts, domains, ranks);
  double empty = 0;
  for (const Run& run : runs) {
    if (run.material >= domains) empty += run.length * (1 - particle.cuts[run.material - domains].filled());
  }
  particle.filled = cell_count(particle.grid.slices) * (double(particle.voxels.total) - ranks.total(empty));
}

void add_granules(const ParticleConfig& config, const LayerSource& host, const Context& context, Particle& particle) {
  Communicator& ranks = context.ranks;
  GranuleRequest request = config.granules.value();
  request.diameter /= particle.scale.side;
  std::string seed = std::to_string(config.seed ? *config.seed : std::random_device()());
  context.job.broadcast(seed);
  const Granules granules(particle.grid.box, host, request, particle.scale.volume_corrected, std::stoull(seed));
  particle.voxels = distribute(
      particle.grid.box, [&](Range layers) { return granules.carve(host(layers), config.shape.domains); }, ranks);
  particle.granules = {std::stoull(seed), granules.diameter() * particle.scale.side, granules.centres()};
  for (Vec3& centre : particle.granules->centres) centre = particle.scale.side * centre;
}

/// Shapes promise symmetries that rounding may break, and files promise none: so the voxels themselves are asked.
bool has_mirror(const Particle& particle, int axis, Communicator& ranks) {
  const Symmetry& promised = particle.grid.symmetry;
  const Voxels& voxels = particle.voxels;
  if (particle.discretisation.smooth)  // it is built from its mirror images
    return std::array{promised.mirror_x, promised.mirror_y, promised.mirror_z}.at(axis);
  std::vector<Run> image = voxels.runs;
  for (Run& run : image) {
    if (axis == 0) run.x = std::int32_t(voxels.box.x) - run.x - run.length;
    if (axis == 1) run.y = std::int32_t(voxels.box.y) - 1 - run.y;
    if (axis == 2) run.z = std::int32_t(voxels.box.z) - 1 - run.z;
  }
  const auto key = [](const Run& run) { return std::tuple(run.z, run.y, run.x, run.length, run.material); };
  std::ranges::sort(image, {}, key);
  return ranks.all(std::ranges::equal(image, voxels.runs, {}, key, key));
}

void take_census(Particle& particle, Communicator& ranks) {
  particle.domain_voxels.assign(particle.indices.size(), 0);
  double chords = 0, solid = 0;
  Int3 next{-1, -1, -1};
  for (const Run& run : particle.voxels.runs) {
    particle.domain_voxels[particle.domain_of(run.material)] += run.length;
    if (particle.indices[particle.domain_of(run.material)] == CVec3{1, 1, 1}) continue;
    solid += run.length;
    if (Int3{run.x, run.y, run.z} != next) ++chords;
    next = {run.x + run.length, run.y, run.z};
  }
  ranks.sum(particle.domain_voxels);
  particle.mirrors_x = has_mirror(particle, 0, ranks);
  particle.mirrors_y = has_mirror(particle, 1, ranks);
  particle.mirrors_z = ranks.size() == 1 && has_mirror(particle, 2, ranks);
  particle.mean_chord = double(particle.grid.slices.x) * ranks.total(solid) / std::max(1.0, ranks.total(chords));
}

}  // namespace

Voxels solid_voxels(const Particle& particle, Communicator& ranks) {
  Voxels solid = particle.voxels;
  const auto domains = std::ssize(particle.indices);
  std::erase_if(solid.runs, [&](const Run& run) {
    return run.material >= domains && particle.cuts[run.material - domains].filled() < 0.5;
  });
  for (Run& run : solid.runs) run.material = particle.domain_of(run.material);
  number_voxels(solid, layer_counts(solid.box.z, solid.runs, ranks));
  return solid;
}

Grid choose_grid(const Config& config) {
  const Discretisation discretisation = discretisation_of(config);
  GridRequest request = config.particle.grid;
  if (config.particle.periods) request.held.reset();  // it is held by the periods
  Grid grid = choose_grid(config.particle.shape, request, wave_scale(config, discretisation));
  if (config.particle.periods) {
    grid = fit_to_periods(config, grid, discretisation.lattice);
    return discretisation.lattice ? in_slices(config, grid) : grid;
  }
  grid.halo = request.held ? request.held->halo : choose_halo(config, discretisation);
  grid.box = grid.box + grid.halo + grid.halo;
  return grid;
}

double nominal_extent(const Config& config, const Grid& grid) {
  const Shape& shape = config.particle.shape;
  const double filled = shape.volume.value_or(1) * cube(grid.span() * grid.sides.x) / product(grid.sides);
  return choose_scale(shape, config.particle.grid, wave_scale(config, discretisation_of(config)), grid, filled).extent;
}

Particle make_particle(const Config& config, const Grid& grid, const Context& context, const Particle* alike) {
  const PhaseTimer::Scope scope(context.timer, Phase::particle);
  const bool is_periodic = config.particle.periods.has_value();
  const std::optional<Shape> with_images = is_periodic ? std::optional(shape_in_cell(config, grid)) : std::nullopt;
  const Shape& shape = with_images ? *with_images : config.particle.shape;
  GridRequest request = config.particle.grid;
  if (is_periodic) request.volume_correction = false;  // it would change the period
  // Neither the diameter of granules nor the room above a substrate scales with the particle.
  const bool copied = alike != nullptr && !config.particle.granules && alike->grid.halo == grid.halo &&
                      alike->grid.spare == grid.spare && alike->derivation == shape.derivation &&
                      (!is_periodic || shape.cells || alike->scale.extent == known_extent(shape, request));
  Particle particle = copied ? *alike : Particle{};
  particle.grid = grid;
  particle.derivation = shape.derivation;
  particle.indices = indices_by_domain(config.particle);
  particle.discretisation = discretisation_of(config);
  const LayerSource source = boundary_of(shape, context.threads, particle);
  if (!copied) place_voxels(source, shape.domains, context.ranks, particle);
  particle.scale = choose_scale(shape, request, wave_scale(config, particle.discretisation), grid, particle.filled);
  particle.lattice = {2 * pi * particle.scale.side / config.light.wavelength, grid.sides};
  if (!std::isnormal(square(cube(particle.lattice.k))) || !std::isnormal(square(particle.scale.side))) {
    throw Error("the voxel's size is {:g} for a wavelength of {:g}: check -size, -eq_rad, -dpl and -lambda",
                particle.scale.side, config.light.wavelength);
  }
  if (config.particle.granules) add_granules(config.particle, source, context, particle);
  if (is_periodic) check_clear_of_images(config, particle, context.ranks);
  if (!copied) take_census(particle, context.ranks);
  add_tensors(config.particle, context.threads, particle);
  return particle;
}

}  // namespace aureole
