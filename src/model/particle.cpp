#include "model/particle.hpp"

#include <random>

namespace aureole {
namespace {

Discretisation discretisation_of(const Config& config) {
  const ParticleConfig& particle = config.particle;
  const std::size_t used = std::min<std::size_t>(particle.indices.size(), particle.domains());
  return config.discretisation.value_or(choose_discretisation(config, std::span(particle.indices).first(used)));
}

WaveScale wave_scale(const Config& config) {
  const auto magnitude = [](Complex m) { return std::abs(m); };
  const auto& indices = config.particle.indices;
  const Discretisation discretisation = discretisation_of(config);
  return {config.light.wavelength, 10 * std::abs(std::ranges::max(indices, {}, magnitude)),
          min_default_cells(discretisation, indices), discretisation.smooth};
}

std::vector<CVec3> indices_by_domain(const ParticleConfig& config) {
  const auto index = [&](std::size_t i) {
    return config.indices[std::min(i, config.indices.size() - 1)];
  };  // a prognosis may lack some
  std::vector<CVec3> indices(config.domains());
  for (std::size_t i = 0; i < indices.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) indices[i][axis] = index(config.anisotropic ? 3 * i + axis : i);
  }
  return indices;
}

void place_voxels(const LayerSource& source, int domains, Communicator& ranks, Particle& particle) {
  particle.voxels = distribute(particle.grid.box, source, ranks);
  if (particle.discretisation.smooth) particle.interfaces = find_interfaces(particle.cuts, domains, ranks);
  double empty = 0;
  for (const CutVoxel& cut : particle.cuts) empty += 1 - cut.filled();
  particle.filled = double(particle.voxels.total) - ranks.total(empty);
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
  if (particle.discretisation.smooth) {  // it is built to keep them, except for an edge in the plane itself
    const auto is_skew = [&](const Run& run) {
      if (run.material < std::ssize(particle.indices) || 2 * Int3{run.x, run.y, run.z}[axis] + 1 != voxels.box[axis])
        return false;
      const double component = std::abs(particle.cuts[run.material - particle.indices.size()].normal[axis]);
      return component != 0 && component != 1;
    };
    return std::array{promised.mirror_x, promised.mirror_y, promised.mirror_z}.at(axis) &&
           ranks.all(std::ranges::none_of(voxels.runs, is_skew));
  }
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
  particle.mean_chord = ranks.total(solid) / std::max(1.0, ranks.total(chords));
}

}  // namespace

Grid choose_grid(const Config& config) {
  return choose_grid(config.particle.shape, config.particle.grid, wave_scale(config));
}

Particle make_particle(const Config& config, const Grid& grid, const Context& context, const Particle* alike) {
  const PhaseTimer::Scope scope(context.timer, Phase::particle);
  const Shape& shape = config.particle.shape;
  const bool copied = alike != nullptr && !config.particle.granules;  // whose diameter does not scale with the particle
  Particle particle = copied ? *alike : Particle{};
  particle.grid = grid;
  particle.indices = indices_by_domain(config.particle);
  particle.discretisation = discretisation_of(config);
  const LayerSource source = particle.discretisation.smooth
                                 ? smooth_boundary(shape, grid, context.threads, particle.cuts)
                                 : staircase(shape, grid, context.threads);
  if (!copied) place_voxels(source, shape.domains, context.ranks, particle);
  particle.scale = choose_scale(shape, config.particle.grid, wave_scale(config), grid, particle.filled);
  particle.lattice = {2 * pi * particle.scale.side / config.light.wavelength, grid.sides};
  if (!std::isnormal(square(cube(particle.lattice.k))) || !std::isnormal(square(particle.scale.side))) {
    throw Error("the voxel's size is {:g} for a wavelength of {:g}: check -size, -eq_rad, -dpl and -lambda",
                particle.scale.side, config.light.wavelength);
  }
  if (config.particle.granules) add_granules(config.particle, source, context, particle);
  if (!copied) take_census(particle, context.ranks);
  return particle;
}

}  // namespace aureole
