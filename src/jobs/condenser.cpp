#include "jobs/condenser.hpp"

#include <algorithm>

#include "jobs/t_matrix.hpp"
#include "model/instruments.hpp"
#include "observables/great_circles.hpp"
#include "physics/beam_spectrum.hpp"
#include "results/combine.hpp"
#include "results/convergence.hpp"

namespace aureole {
namespace {

/// The phase, for each radian of the light's direction, between any two places whose light interferes.
struct Coherence {
  double lateral, vertical;
};

Coherence coherence_needed(const Problem& problem) {
  const Config& config = problem.config;
  const double side = problem.particle.scale.side, k = problem.particle.lattice.k * incident_flux(problem);
  const double radius = circumradius(problem.far_field.sampling);
  double beyond = radius, height = 2 * (radius + problem.background->stack().longest_way());
  for (const Vec3& point : config.wanted.near_field.points) beyond = std::max(beyond, length(point) / side);
  const ImageRequest& image = config.wanted.image;
  if (image.kind && image.kind != ImageKind::dark && image.kind != ImageKind::pupil) {
    // The reference interferes with scattered light as far as a point's image reaches.
    const double sine =
        std::sin(cone_of(config.light, {0, 0, images_from_above(config) ? 1.0 : -1.0}, {0, image.aperture}).outer);
    double defocus = 0;
    for (const double z : image.defocus) defocus = std::max(defocus, std::abs(z) / side);
    constexpr double airy_rings = 4;
    const double blur = airy_rings * config.light.wavelength * config.light.host_index / (2 * image.aperture * side);
    beyond = std::max(beyond, blur + defocus * sine / std::sqrt(std::max(1 - sine * sine, 0.25)));
    height += defocus;
  }
  return {k * (radius + beyond), k * height};
}

/// Whether the four mirror images of a direction give the same results, as they do where those are all scalars.
bool quadrant_suffices(const Problem& problem) {
  const Config& config = problem.config;
  const WantedResults& wanted = config.wanted;
  const auto is_upright = [](const Vec3& v) { return Symmetry::is_zero(v.x) && Symmetry::is_zero(v.y); };
  return config.particle.symmetry != SymmetryUse::ignore && problem.particle.mirrors_x && problem.particle.mirrors_y &&
         !config.light.orientation && !config.light.average && !config.light.jones &&
         is_upright(problem.plan.laboratory.direction) && (!wanted.lens || is_upright(wanted.lens->axis)) &&
         !wanted.image.kind && !wanted.stores_fields() && !wanted.needs_forces();
}

/// The angles from the axis at which the results have a kink or a jump, with the cone's own rims.
std::vector<double> condenser_breaks(const Problem& problem, const Cone& cone) {
  const Config& config = problem.config;
  std::vector<double> lateral{problem.background->index_towards(-cone.axis).real()};  // the critical angle's
  if (const ImageRequest& image = config.wanted.image;
      image.kind && image.kind != ImageKind::dark && image.kind != ImageKind::pupil)
    lateral.push_back(image.aperture / config.light.host_index);
  std::vector<double> breaks{cone.inner, cone.outer};
  for (const double each : lateral) {
    const double angle = std::asin(std::min(1.0, each / incident_flux(problem)));
    if (angle > cone.inner + 1e-9 && angle < cone.outer - 1e-9) breaks.push_back(angle);
  }
  std::ranges::sort(breaks);
  return breaks;
}

/// Polar angles and their weights. A stack's resonances, such as a plasmon's ring, may need many.
std::vector<Node> condenser_angles(const Problem& problem, const Cone& cone, const Coherence& coherence) {
  if (cone.inner == cone.outer) return {{cone.inner, 1}};
  const Stack& stack = problem.background->stack();
  const double k = problem.particle.lattice.k, rising = -std::copysign(1.0, cone.axis.z);
  const auto rule = [](double from, double to, int count) {
    std::vector<Node> nodes = gauss_rule(count);
    for (auto& [theta, weight] : nodes) {
      theta = (from + to) / 2 + (to - from) * theta;
      weight *= (to - from) * std::sin(theta);
    }
    return nodes;
  };
  const auto light_at_particle = [&](const std::vector<Node>& nodes) {
    double sum = 0;
    for (const auto [theta, weight] : nodes) {
      const Frame frame = laboratory_frame({std::sin(theta), 0, rising * std::cos(theta)}, {});
      CVec3 field;
      for (const PlaneWave& wave :
           DressedWave(stack, k, {frame.direction, to_complex(frame.e_x + frame.e_y)}).at_particle())
        field = field + wave.amplitude;
      sum += weight * norm2(field);
    }
    return sum;
  };
  constexpr int most_rings = 200;
  constexpr double tolerance = 1e-3;
  const std::vector<double> breaks = condenser_breaks(problem, cone);
  std::vector<Node> all;
  for (std::size_t i = 1; i < breaks.size(); ++i) {
    const double from = breaks[i - 1], to = breaks[i];
    const double radians = (to - from) * (std::hypot(coherence.lateral, std::sin(to) * coherence.vertical) + 2);
    int count = problem.config.light.beam.rings;
    if (count == 0) {
      count = 2 + int(radians / 4);
      const double exact = stack.is_uniform() ? 0 : light_at_particle(rule(from, to, 2 * most_rings));
      while (exact > 0 && count < most_rings &&
             std::abs(light_at_particle(rule(from, to, count)) / exact - 1) > tolerance)
        count += 1 + count / 4;
    }
    all.append_range(rule(from, to, count));
  }
  return all;
}

/// Y and X are the polarizations in the condenser's pupil. Each solid angle sends the same intensity.
std::vector<Lighting> condenser_lights(const Problem& problem) {
  const Frame& axis = problem.plan.laboratory;
  const LightConfig& light = problem.config.light;
  const Coherence coherence = coherence_needed(problem);
  const bool is_folded = quadrant_suffices(problem);
  std::vector<Lighting> lights;
  double total = 0;
  for (const auto [theta, weight] :
       condenser_angles(problem, cone_of(light, -axis.direction, light.beam.aperture), coherence)) {
    constexpr int of_polarization = 5;
    const double radians = coherence.lateral * std::sin(theta);
    const Index usual = Index(radians + std::cbrt(radians)) + of_polarization;
    const Index steps = round_up(light.beam.rings > 0 ? 4 * light.beam.rings : usual, 4);
    for (Index j = 0; j < (is_folded ? steps / 4 : steps); ++j) {
      const Complex across = std::sin(theta) * cis(2 * pi * (double(j) + 0.5) / double(steps));
      const Vec3 n{across.real(), across.imag(), std::cos(theta)};
      const auto in_laboratory = [&](const CVec3& v) {
        return v.x.real() * axis.e_x + v.y.real() * axis.e_y + v.z.real() * axis.direction;
      };
      Frame frame = axis;
      frame.direction = in_laboratory(to_complex(n));
      frame.e_x = in_laboratory(turned_by_lens({1, 0, 0}, n));
      frame.e_y = in_laboratory(turned_by_lens({0, 1, 0}, n));
      total += lights.emplace_back(frame, weight / double(steps)).weight;
    }
  }
  for (Lighting& each : lights) each.weight /= total;
  return lights;
}

}  // namespace

Dataset run_condenser(Problem& problem, Observer& observer, CheckpointStore& checkpoints) {
  if (problem.config.has_many_solves() || problem.config.solver.initial_field != InitialField::automatic)
    problem.history = nullptr;
  problem.gives_by_products = observer.keeps_whole_dataset();
  const Observables observables(problem.config);
  const std::vector<Lighting> lights = condenser_lights(problem);
  observer.changed_course(fmt::format("solving for {} directions of the condenser", lights.size()));
  Dataset results = observables.describe(problem);
  gather_voxels(results, problem.context.ranks);
  ManySources sources(problem, observables, observer, checkpoints);
  for (const Polarization polarization : problem.plan.polarizations)
    results.merge(std::move(sources.measure(lights, std::ssize(lights), polarization).front()));
  add_solves(results, sources.solves());
  observables.derive(results);
  observables.join(problem, problem.plan.frame, results);
  if (problem.config.wanted.t_matrix) add_t_matrix(problem, observer, checkpoints, results);
  return results;
}

}  // namespace aureole
