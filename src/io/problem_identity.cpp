#include "io/problem_identity.hpp"

#include <fmt/ranges.h>

#include <fstream>
#include <sstream>

#include "io/checkpoint_file.hpp"
#include "model/gradient_request.hpp"
#include "model/polarimetry.hpp"

namespace aureole {
namespace {

/// Numbers get twelve digits, since the last ones may depend on the processor.
class IdentityText {
 public:
  template <class... Parts>
  void add(const Parts&... parts) {
    (add_one(parts), ...);
    text += '\n';
  }
  std::string text;

 private:
  template <class T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  void add_one(T value) {
    fmt::format_to(std::back_inserter(text), "{:.12g} ", double(value));
  }
  void add_one(const std::string& word) { text += fmt::format("{}:{} ", word.size(), word); }
  void add_one(Complex z) { add(z.real(), z.imag()); }
  void add_one(const Orientation& angles) { add(angles.alpha, angles.beta, angles.gamma); }
  void add_one(const AngleRule& rule) {
    add(rule.min, rule.max, rule.min_stage, rule.last_stage, rule.tolerance, rule.ends_equivalent, rule.periodic);
  }
  template <class T>
  void add_one(const Triple<T>& v) {
    add(v.x, v.y, v.z);
  }
  template <class T>
  void add_one(const std::optional<T>& value) {
    value ? add_one(*value) : add_one(std::string("none"));
  }
  template <std::ranges::range List>
  void add_one(const List& list) {
    for (const auto& item : list) add_one(item);
    text += "; ";
  }
};

std::string contents_of(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return fingerprint(text.str());
}

void add_system(const Config& config, IdentityText& identity) {
  const ParticleConfig& particle = config.particle;
  const GridRequest& grid = particle.grid;
  identity.add(particle.shape.name, particle.shape.arguments, particle.shape.own_size, particle.indices,
               particle.anisotropic, particle.symmetry);
  if (!particle.principal_axes.empty() || !particle.shape.domain_materials.empty() ||
      (particle.anisotropic && !particle.shape.domain_axes.empty())) {
    for (int domain = 0; domain < particle.domains(); ++domain) {
      // The shift keeps the rounding in elements that should be zero out of the twelve digits.
      const Mat3 eps = particle.permittivity_of(domain).matrix();
      const CVec3 shift = frobenius_norm(eps) * CVec3{{1, 1}, {1, 1}, {1, 1}};
      for (const CVec3& row : eps) identity.add(row + shift);
    }
  }
  identity.add(grid.size, grid.equivalent_radius, grid.voxels_per_wavelength, grid.cells, grid.jagged,
               grid.voxel_ratios, grid.volume_correction);
  if (!particle.shape.derivation.empty()) identity.add(particle.shape.derivation);
  if (const auto& granules = particle.granules)
    identity.add(granules->volume_fraction, granules->diameter, granules->domain);

  if (const auto& periods = particle.periods) identity.add(periods->first, periods->second, periods->in_voxels);

  const LightConfig& light = config.light;
  identity.add(light.wavelength, light.host_index, light.direction, light.centre, light.jones, light.orientation,
               light.reflection, light.beam.name, light.beam.centre);
  if (light.substrate) identity.add(light.substrate->depth, light.substrate->index);
  if (light.gap) identity.add(light.gap);
  if (light.substrate && !light.substrate->is_plain()) {
    identity.add(light.substrate->top_index);
    for (const auto& [thickness, index] : light.substrate->films) identity.add(thickness, index);
  }
  // A beam's arguments live in its profile, so that is asked at a point of no symmetry.
  if (light.beam.profile)
    identity.add(light.beam.profile(2 * pi / light.wavelength, light.wavelength * Vec3{0.3, 0.2, 0.1}));
  if (const Beam& beam = light.beam; beam.kind == BeamKind::focus || beam.kind == BeamKind::condenser)
    identity.add(beam.aperture.least, beam.aperture.greatest, beam.pupil.polarization, beam.pupil.filling, beam.rings);
  if (const std::vector<Vec3>& places = light.scan.points; !places.empty())
    identity.add(fingerprint({reinterpret_cast<const char*>(places.data()), places.size() * sizeof(Vec3)}));
  if (light.power) identity.add(light.power);
  if (light.beam.kind == BeamKind::electron) identity.add(light.beam.electron.energy, light.beam.electron.aperture);
  for (const std::string& path : light.beam.files) identity.add(contents_of(path));

  const FormulationConfig& method = config.formulation;
  identity.add(method.scheme, method.boundary, config.follows_adda);
  if (const auto& model = method.polarizability)
    identity.add(model->kind, model->average_polarization, model->average_direction, model->gaussian_width);
  if (const auto& model = method.interaction)
    identity.add(model->kind, model->reach, model->tolerance, model->gaussian_width);
}

void add_accuracy(const Config& config, IdentityText& identity) {
  identity.add(config.solver.tolerance, config.solver.max_iterations, config.formulation.scattering, config.refinement,
               config.refinement_effort, config.wanted.density);
}

void add_outputs(const Config& config, IdentityText& identity) {
  const WantedResults& w = config.wanted;
  identity.add(w.mueller, w.amplitude, w.theta_steps, w.plane, w.grid, w.phi_multipliers, w.angles.theta, w.angles.phi,
               w.angles.paired, w.angles.phi_rule, w.scattering, w.scattering_vector, w.asymmetry, w.pressure, w.torque,
               w.mie, w.derived, w.t_matrix, w.t_matrix_degree, w.incident_field, w.internal_field, w.dipoles,
               w.forces);
  if (w.by_domain || w.geometry || w.multipoles || !w.densities.empty())
    identity.add(w.by_domain, w.geometry, w.multipoles, w.densities);
  const std::vector<Vec3>& points = w.near_field.points;
  identity.add(fingerprint({reinterpret_cast<const char*>(points.data()), points.size() * sizeof(Vec3)}));
  if (w.lens) identity.add(w.lens->axis, w.lens->aperture.least, w.lens->aperture.greatest);
  if (const ImageRequest& image = w.image; image.kind)
    identity.add(image.kind, image.aperture, image.from_above, image.pixels, image.pixel, image.defocus);
  if (w.expansion) identity.add(std::string("expansion"));
  if (w.gradient) {
    for (const Objective& objective : w.gradient->objectives) identity.add(objective.name);
    for (const std::string& input : w.gradient->inputs) identity.add(input);
  }
  if (w.sphere) identity.add(w.sphere->theta, w.sphere->phi);
  if (const auto& rule = config.light.average) {
    identity.add(rule->automatic, rule->alpha, rule->beta, rule->gamma);
    for (const auto& [orientation, weight] : rule->listed) identity.add(orientation, weight);
    if (rule->alignment) identity.add(rule->alignment->spread, rule->alignment->tilt, w.elevations);
  }
}

}  // namespace

/// A sum over runs, and so the same for any number of ranks.
double voxel_digest(const Particle& particle, Communicator& ranks) {
  std::uint64_t sum = 0;
  for (const Run& run : particle.voxels.runs) {
    std::uint64_t mixed = 0;
    for (const int part : {run.x, run.y, run.z, run.length, particle.domain_of(run.material)})
      mixed = (mixed + part + 1) * 0x9E3779B97F4A7C15;
    sum += (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9 >> 32;
  }
  return std::fmod(ranks.total(double(sum % (std::uint64_t{1} << 32))), 0x1p32);
}

std::string problem_identity(const Job& job) {
  const Simulation& first = *job.first();
  const Config& config = first.config();
  const Particle& particle = first.plan().particle;
  IdentityText identity;
  // The voxels and their filled volume stand for the contents of a shape's file.
  identity.add(voxel_digest(particle, first.context().ranks), fmt::format("{:.8g}", particle.filled),
               particle.discretisation.description(), first.plan().polarizability.average_direction);
  add_system(config, identity);
  if (config.wanted.polarimetry) identity.add(fingerprint(config.wanted.polarimetry->identity));
  if (const Ensemble& ensemble = config.ensemble; ensemble.is_wanted()) {
    identity.add(std::string("in rounds"), ensemble.sizes ? ensemble.sizes->description : "", ensemble.realizations,
                 config.particle.seed);
    for (const auto& [share, shape] : ensemble.mixture) identity.add(share, shape.name, shape.arguments);
  }
  if (job.points() != nullptr || config.ensemble.is_wanted() || config.has_many_solves() || config.refinement) {
    add_accuracy(config, identity);
    add_outputs(config, identity);
  }
  if (job.points() == nullptr) return identity.text;
  for (const SweepVariable& variable : job.points()->variables()) identity.add(variable.name, variable.values);
  if (std::ssize(job.points()->wanted()) < job.points()->size()) identity.add(job.points()->wanted());
  for (Index point = 0; point < job.points()->size(); ++point) {
    const Config own = job.points()->at(point);
    add_system(own, identity);
    add_accuracy(own, identity);
    identity.text = fingerprint(identity.text);
  }
  return identity.text;
}

}  // namespace aureole
