#include "model/resolution.hpp"

#include "model/instruments.hpp"
#include "model/scheme.hpp"

namespace aureole {
namespace {

using Kind = ResolutionNeed::Kind;

// These are the coarsest grids from which errors fall regularly. `bench/defaults.py` scores them.

/// In a wavelength inside the densest material.
constexpr double filtered_wave_voxels = 4, plain_wave_voxels = 7;
/// In the depth over which the field falls by e. A staircase needs none, as it then acts as a perfect conductor.
constexpr double skin_voxels = 1.3;
/// In the diameter of the sphere of equal volume.
constexpr double dielectric_body_voxels = 9.5, contrasting_body_voxels = 11.5;
/// In the mean chord of a metal body, and of any one domain.
constexpr double metal_chord_voxels = 7, domain_chord_voxels = 1.7, metal_domain_chord_voxels = 2.3;
/// In a gap between metals, and between a surface and a point of the field or a source.
constexpr double gap_voxels = 1, field_point_voxels = 1.5, source_voxels = 2.5;
/// Parts that are nearer than this share of their mean chord count as touching: no grid would resolve their gap.
constexpr double touching_gap = 0.01;
/// A longer list of points is a map, some of whose points lie on the surface on any grid.
constexpr std::size_t max_probed_points = 64;

void add_wave_needs(const Config& config, const Discretisation& discretisation, double extent,
                    std::vector<ResolutionNeed>& needs) {
  double densest = 1, lossiest = 0;
  for (const Complex m : config.particle.used_indices()) {
    if (!is_good_conductor(m)) densest = std::max(densest, m.real());
    if (discretisation.smooth) lossiest = std::max(lossiest, m.imag());
  }
  const double wavelength = config.light.wavelength / extent;
  needs.push_back({"a wavelength in the material", wavelength / densest,
                   discretisation.band_limited ? filtered_wave_voxels : plain_wave_voxels, Kind::wave});
  if (const LightConfig& light = config.light; light.beam.kind == BeamKind::electron) {
    needs.push_back({"the electron's path in one period", wavelength * light.host_index * light.beam.electron.speed(),
                     plain_wave_voxels, Kind::wave});
  }
  if (lossiest > 0) needs.push_back({"the skin depth", wavelength / (2 * pi * lossiest), skin_voxels, Kind::bulk});
}

void add_body_needs(const Config& config, const Discretisation& discretisation, const Features& features,
                    std::vector<ResolutionNeed>& needs) {
  const std::span<const Complex> indices = config.particle.used_indices();
  const bool has_metal = std::ranges::any_of(indices, is_metal);
  needs.push_back({"the particle", std::cbrt(6 * features.volume / pi),
                   discretisation.band_limited ? dielectric_body_voxels : contrasting_body_voxels, Kind::bulk});
  if (has_metal)
    needs.push_back({"the mean chord of the particle", features.body_chord, metal_chord_voxels, Kind::bulk});
  // A graded index may be cut into any number of thin domains, whose surfaces matter little.
  constexpr std::size_t max_distinct_domains = 8;
  const std::size_t domains = features.domain_chords.size();
  for (std::size_t i = 0; i < domains && domains <= max_distinct_domains; ++i) {
    const CVec3 m = config.particle.indices_of(int(i));
    const bool metal = is_metal(m.x) || is_metal(m.y) || is_metal(m.z);
    needs.push_back(
        {domains == 1 ? "the mean chord of the particle" : fmt::format("the mean chord of domain {}", i + 1),
         features.domain_chords[i], metal ? metal_domain_chord_voxels : domain_chord_voxels});
  }
  if (has_metal && features.narrowest_gap > touching_gap * features.body_chord)
    needs.push_back({"the narrowest gap", features.narrowest_gap, gap_voxels});
}

/// Between the bounding boxes of neighbouring cells, which for round or square bodies is the gap between those.
void add_period_needs(const Config& config, const Features& features, double extent,
                      std::vector<ResolutionNeed>& needs) {
  const ParticleConfig& particle = config.particle;
  if (!particle.periods || std::ranges::none_of(particle.used_indices(), is_metal)) return;
  for (const Vec3& period : {particle.periods->first, particle.periods->second}) {
    const Vec3& body = particle.shape.extent;
    const double gap = std::max(std::abs(period.x) / extent - body.x, std::abs(period.y) / extent - body.y);
    if (gap > touching_gap * features.body_chord) needs.push_back({"the gap to the next cell", gap, gap_voxels});
  }
}

void add_point_needs(const Config& config, double extent, std::vector<ResolutionNeed>& needs) {
  const Shape& shape = config.particle.shape;
  const LightConfig& light = config.light;
  if (light.beam.kind == BeamKind::dipole && !light.average) {
    const Frame laboratory = laboratory_frame({0, 0, 1}, beam_centre(light));
    const Vec3 source = in_particle_frame(laboratory, light.orientation.value_or(Orientation{})).centre;
    needs.push_back(
        {"the way from the source to the surface", distance_to_surface(shape, 1 / extent * source), source_voxels});
  }
  const FieldPoints& where = config.wanted.near_field;
  if (where.counts != Int3{} || where.points.size() > max_probed_points) return;
  for (const Vec3& point : where.points) {
    needs.push_back({fmt::format("the way from the point ({:g}, {:g}, {:g}) to the surface", point.x, point.y, point.z),
                     distance_to_surface(shape, 1 / extent * point), field_point_voxels});
  }
}

}  // namespace

std::vector<ResolutionNeed> resolution_needs(const Config& config, const Discretisation& discretisation,
                                             const Features& features, double extent) {
  std::vector<ResolutionNeed> needs;
  add_wave_needs(config, discretisation, extent, needs);
  add_body_needs(config, discretisation, features, needs);
  add_period_needs(config, features, extent, needs);
  add_point_needs(config, extent, needs);
  std::erase_if(needs, [](const ResolutionNeed& need) { return !std::isnormal(need.length); });
  return needs;
}

}  // namespace aureole
