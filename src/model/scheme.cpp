#include "model/scheme.hpp"

#include "model/instruments.hpp"
#include "model/layers.hpp"
#include "shapes/boundary.hpp"

namespace aureole {
namespace {

// `bench/accuracy.py --only boundaries` refits these limits on the permittivity. A laminate's error grows with it, and
// a staircase's falls.

/// A metal is a good conductor beyond both of these, and a lossy dielectric beyond the third.
constexpr double conductor_real_part = -20, conductor_magnitude = 80, lossy_conductor_magnitude = 100;
/// Below this magnitude small bodies of a metal resonate, and so do a staircase's corners.
constexpr double plasmonic_magnitude = 20;
/// Beside a plasmonic material or point of a sweep, a good conductor keeps its laminates up to here.
constexpr double mixed_conductor_magnitude = 160;
/// Of |eps - 1|, from where ADDA's point dipoles err by several percent.
constexpr double high_contrast = 3;

/// The filter's error in a static field grows faster than the laminate's with the ratio of the largest permittivity to
/// the least. Up to the first ratio it pays at any size, and up to the second from a size |m| x on.
constexpr double mild_ratio = 32, largest_filtered_ratio = 100, resonant_size = 2.5;
/// In voxels. Nearer to the surface than this, a field point or a source would see the filter's ripples.
constexpr double filter_clearance = 5;
/// The band-limited tensor has a pole at two.
constexpr double least_filtered_voxels_per_wavelength = 2.5;

bool is_plasmonic(Complex index) { return is_metal(index) && std::norm(index) < plasmonic_magnitude; }

bool prefers_staircase(std::span<const Complex> indices) {
  const double least = std::ranges::any_of(indices, is_plasmonic) ? mixed_conductor_magnitude : 0;
  return std::ranges::any_of(indices, [&](Complex m) { return is_good_conductor(m) && std::norm(m) > least; });
}

/// The fewest voxels along x when the grid is left to the program.
Index min_default_cells(const Discretisation& discretisation, std::span<const Complex> indices) {
  if (!discretisation.lattice) return 16;
  if (!discretisation.smooth) return 32;
  return std::ranges::any_of(indices, is_metal) ? 24 : 16;
}

/// The shape's own box under a smooth boundary, before any voxel is made.
struct Outline {
  Grid grid;
  double side;  ///< Of a voxel. If only the voxels will tell the particle's volume, it is a lower bound.

  explicit Outline(const Config& config) {
    const Shape& shape = config.particle.shape;
    const WaveScale wave = wave_scale(config, {.lattice = true, .smooth = true});
    grid = choose_grid(shape, config.particle.grid, wave);
    const double filled =
        shape.volume.value_or(product(shape.extent)) * cube(grid.span() * grid.sides.x) / product(grid.sides);
    side = choose_scale(shape, config.particle.grid, wave, grid, filled).side;
  }

  /// In units of `side`.
  Vec3 extent() const { return elementwise(to_real(grid.box), grid.sides); }

  /// Whether a point, in the user's units and the particle's frame, is within the filter's clearance of the box.
  bool is_near(const Vec3& point) const {
    const auto along = [&](int axis) { return std::abs(point[axis]) / side < extent()[axis] / 2 + filter_clearance; };
    return along(0) && along(1) && along(2);
  }
};

bool looks_near_the_surface(const Config& config, const Outline& outline) {
  const LightConfig& light = config.light;
  if (light.beam.kind == BeamKind::electron) return true;  // its path is near or through the particle
  if (light.beam.kind == BeamKind::dipole) {               // in any orientation
    double distance = length(beam_centre(light)) / outline.side;
    for (const Vec3& place : light.scan.points) distance = std::min(distance, length(place) / outline.side);
    if (distance < length(outline.extent()) / 2 + filter_clearance) return true;
  }
  return std::ranges::any_of(config.wanted.near_field.points, [&](const Vec3& r) { return outline.is_near(r); });
}

bool filter_pays(const Config& config, std::span<const Complex> indices) {
  if (config.particle.periods || std::ranges::any_of(indices, is_metal)) return false;
  double least = 1, largest = 1;  // of the permittivities' magnitudes, with the outside's
  for (const Complex m : indices) {
    least = std::min(least, std::norm(m));
    largest = std::max(largest, std::norm(m));
  }
  if (largest > largest_filtered_ratio * least) return false;
  const Outline outline(config);
  const double voxels_per_wavelength = config.light.wavelength / outline.side;
  if (voxels_per_wavelength < least_filtered_voxels_per_wavelength) return false;
  const double size = pi * std::sqrt(largest) * std::cbrt(product(outline.extent())) / voxels_per_wavelength;
  if (largest > mild_ratio * least && size < resonant_size) return false;
  return !looks_near_the_surface(config, outline);
}

}  // namespace

bool is_metal(Complex index) { return square(index).real() < 0; }

bool is_good_conductor(Complex index) {
  const Complex eps = square(index);
  if (eps.real() < conductor_real_part && std::abs(eps) > conductor_magnitude) return true;
  return std::abs(eps) > lossy_conductor_magnitude && index.imag() > index.real() / 2;
}

bool is_high_contrast(Complex index) { return std::abs(square(index) - 1.0) >= high_contrast || is_metal(index); }

std::string Discretisation::description() const {
  if (!lattice) return "classic";
  if (band_limited) return "accurate (band-limited interaction, filtered boundary)";
  return std::string("accurate (lattice interaction, ") + (smooth ? "smooth" : "staircase") + " boundary)";
}

Discretisation choose_discretisation(const Config& config, std::span<const Complex> indices) {
  const FormulationConfig& asked = config.formulation;
  const ParticleConfig& particle = config.particle;
  const bool follows_adda = asked.polarizability || asked.interaction || !config.light.beam.files.empty() ||
                            !config.solver.initial_files.empty();
  const bool names_boundary = asked.boundary != Boundary::automatic;
  // A list of voxels is a staircase in either scheme; see doc/accuracy.md for where each measures better.
  const bool is_listed = particle.shape.cells || particle.granules || particle.grid.jagged > 1;
  const bool automatic = !follows_adda && (!is_listed || names_boundary || particle.periods ||
                                           std::ranges::any_of(indices, is_high_contrast));
  if (asked.scheme == Scheme::classic || (asked.scheme == Scheme::automatic && !automatic)) {
    if (names_boundary && asked.boundary != Boundary::staircase)
      throw Error("-boundary smooth and filtered need -scheme accurate");
    return {};
  }
  if (is_listed && names_boundary && asked.boundary != Boundary::staircase)
    throw Error("-boundary: a list of voxels, -granul and -jagged have no surface but a staircase");
  if (is_listed || (names_boundary ? asked.boundary == Boundary::staircase : prefers_staircase(indices)))
    return {.lattice = true, .steps_resonate = !particle.shape.cells && std::ranges::any_of(indices, is_plasmonic)};
  if (asked.boundary == Boundary::filtered && std::ranges::any_of(indices, is_metal))
    throw Error("-boundary filtered: where Re m^2 < 0 the filter's ripples resonate; use -boundary smooth");
  const bool filtered = names_boundary ? asked.boundary == Boundary::filtered : filter_pays(config, indices);
  return {.lattice = true, .smooth = true, .band_limited = filtered};
}

WaveScale wave_scale(const Config& config, const Discretisation& discretisation) {
  const auto magnitude = [](Complex m) { return std::abs(m); };
  const auto& indices = config.particle.indices;
  return {config.light.wavelength, 10 * std::abs(std::ranges::max(indices, {}, magnitude)),
          min_default_cells(discretisation, indices), discretisation.smooth, discretisation.smooth && config.light.gap};
}

Int3 choose_halo(const Config& config, const Discretisation& discretisation) {
  if (!discretisation.band_limited) return {};
  Int3 halo{filter_halo, filter_halo, filter_halo};
  if (const auto& substrate = config.light.substrate) {
    const Outline outline(config);
    const bool side_is_known = config.particle.shape.volume || !config.particle.grid.equivalent_radius;
    const double below_box =
        config.light.gap.value_or(room_for_particle(*substrate) - outline.side * outline.extent().z / 2);
    const double gap = side_is_known ? below_box / outline.side : 0;
    halo.z = Index(std::clamp(gap / outline.grid.sides.z, 0.0, double(filter_halo)));
  }
  return halo;
}

}  // namespace aureole
