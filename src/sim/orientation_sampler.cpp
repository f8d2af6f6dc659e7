#include "sim/orientation_sampler.hpp"

#include "physics/gauss_rule.hpp"
#include "sim/cross_sections.hpp"

namespace aureole {
namespace {

std::vector<double> plane_angles(const Plan& plan) {
  std::vector<double> angles(plan.theta_rows);
  for (Index row = 0; row < plan.theta_rows; ++row) angles[row] = plan.theta(row);
  return angles;
}

/// The weight of each node in the last stage's mean.
Values weights_of(const AngleRule& rule) {
  return complete_mean(rule,
                       [&](Index node) {
                         Values unit(rule.nodes());
                         unit[node] = 1;
                         return unit;
                       })
      .mean();
}

}  // namespace

OrientationSampler::OrientationSampler(Problem& problem)
    : problem_(problem), circles_(problem.far_field, plane_angles(problem.plan)) {
  for (const double theta : plane_angles(problem.plan)) angles_.push_back(cis(theta * degree));
  const WantedResults& wanted = problem.config.wanted;
  if (!wanted.needs_sphere() && !wanted.pressure) return;
  const int top = band_limit(problem.far_field.k * circumradius(problem.far_field.sampling), 6) + 2, around = 2 * top;
  for (const auto [half_cosine, weight] : gauss_rule(top)) {
    for (int j = 0; j < around; ++j) {
      const Complex across = std::sqrt(1 - 4 * square(half_cosine)) * cis(2 * pi * j / around);
      sphere_.emplace_back(Vec3{across.real(), across.imag(), 2 * half_cosine}, 4 * pi * weight / around);
    }
  }
}

void OrientationSampler::add_integrals(const Frame& frame, const Vector& dipoles, Values& values) const {
  std::vector<Vec3> directions;
  directions.reserve(sphere_.size());
  for (const auto& [direction, weight] : sphere_) directions.push_back(direction);
  const std::vector<CVec3> amplitudes = problem_.far_field.amplitudes(dipoles, directions);
  for (std::size_t i = 0; i < amplitudes.size(); ++i) {
    const double share =
        square(problem_.particle.scale.side / problem_.far_field.k) * sphere_[i].second * norm2(amplitudes[i]) / 2;
    values[scattering] += share;
    values[forward_scattering] += share * dot(directions[i], frame.direction);
  }
}

Values OrientationSampler::sample_at(const Orientation& solved_at, const AngleRule& turns, SolveReport& report) const {
  const Plan& plan = problem_.plan;
  const Frame frame = in_particle_frame(plan.laboratory, solved_at);
  std::vector<GreatCircles::Circle> circles;
  std::vector<Vec3> normals;
  for (Index node = 0; node < turns.nodes() && plan.plane; ++node) {
    const Frame turned = in_particle_frame(plan.laboratory, {turns.angle(node), solved_at.beta, solved_at.gamma});
    const Observation sideways = observe_in_plane(turned, *plan.plane, 0, 90);
    circles.push_back({turned.direction, sideways.direction});
    normals.push_back(sideways.perpendicular);
  }
  Values values(size());
  std::array<std::vector<CVec3>, 2> amplitudes;
  for (const Polarization polarization : plan.polarizations) {
    Excitation excitation(problem_, frame, polarization);
    SolverMonitor silent;
    report.absorb(excitation.solve(silent));
    const CrossSections sections = basic_cross_sections(problem_, excitation);
    values[extinction] += sections.extinction / 2;
    values[absorption] += sections.absorption / 2;
    add_integrals(frame, excitation.dipoles(), values);
    amplitudes.at(std::size_t(polarization)) = circles_.amplitudes(excitation.dipoles(), circles);
  }
  const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
  const Values weights = weights_of(turns);
  for (std::size_t node = 0, at = 0; node < circles.size(); ++node) {
    for (Index row = 0; row < plan.theta_rows; ++row, ++at) {
      const Observation observation{
          angles_[row].real() * circles[node].start + angles_[row].imag() * circles[node].turn, normals[node]};
      const MuellerMatrix matrix =
          mueller_matrix(amplitude_matrix(frame, observation, amplitudes[1][at], amplitudes[0][at]), weights[node]);
      for (int i = 0; i < 16; ++i) values[first_mueller + 16 * row + i] += matrix.at(i);
    }
  }
  return values;
}

Values OrientationSampler::sample(double beta, double gamma, SolveReport& report) const {
  const AngleRule& alpha = problem_.config.light.average.value().alpha;
  const Vec3& centre = problem_.plan.laboratory.centre;
  // Turning the particle about the beam is the same as turning the scattering plane, unless the beam is off that axis.
  if (problem_.config.light.beam.kind == BeamKind::plane || (centre.x == 0 && centre.y == 0))
    return sample_at({0, beta, gamma}, alpha, report);
  return complete_mean(alpha,
                       [&](Index node) {
                         return sample_at({alpha.angle(node), beta, gamma},
                                          {.min = alpha.angle(node), .max = alpha.angle(node)}, report);
                       })
      .mean();
}

void OrientationSampler::report(const Values& mean, Result& result) const {
  const WantedResults& wanted = problem_.config.wanted;
  CrossSections sections;
  sections.extinction = mean[extinction];
  sections.absorption = mean[absorption];
  const Vec3 forward{0, 0, mean[forward_scattering]};
  if (wanted.scattering || wanted.asymmetry) sections.scattering = mean[scattering];
  if (wanted.scattering_vector || wanted.asymmetry) sections.scattering_vector = forward;
  if (wanted.asymmetry) sections.asymmetry = 1 / mean[scattering] * forward;
  if (wanted.pressure) sections.pressure = {{0, 0, mean[extinction]}, forward};
  sections.solve = result.solves;
  result.cross_sections.push_back({"", sections});
  if (!problem_.plan.plane) return;
  AngularTable table;
  table.theta = plane_angles(problem_.plan);
  table.mueller.resize(table.theta.size());
  for (std::size_t row = 0; row < table.theta.size(); ++row)
    std::copy_n(&mean[first_mueller + 16 * row], 16, table.mueller[row].begin());
  result.tables.push_back({"", std::move(table)});
}

}  // namespace aureole
