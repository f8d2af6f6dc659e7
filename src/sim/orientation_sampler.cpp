#include "sim/orientation_sampler.hpp"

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

/// To a hundredth of the solver's tolerance. The projection across the direction adds two degrees, and so may the
/// factor for finite voxels.
int far_field_degree(const Problem& problem) {
  const FarField& far = problem.far_field;
  return band_limit(far.k * circumradius(far.sampling), 2 - std::log10(problem.plan.solver.tolerance)) +
         (far.integrates_voxels ? 3 : 1);
}

}  // namespace

OrientationSampler::OrientationSampler(Problem& problem, const AngleRule& alpha, const ModalResponse* modal)
    : problem_(problem),
      alpha_(alpha),
      modal_(modal),
      degree_(modal != nullptr ? modal->degree() + 1 : far_field_degree(problem)),
      circles_(degree_, plane_angles(problem.plan), problem.far_field.sampling.kernels) {
  for (const double theta : plane_angles(problem.plan)) angles_.push_back(cis(theta * degree));
  if (problem.config.wanted.needs_sphere() || problem.config.wanted.pressure) sphere_ = sphere_rule(2 * degree_);
}

OrientationSampler::Fields OrientationSampler::respond(const Frame& frame, std::span<const Vec3> directions,
                                                       Values& values, SolveReport& report) const {
  const auto add = [&](const auto& sections) {
    values[extinction] += sections.extinction / 2;
    values[absorption] += sections.absorption / 2;
  };
  if (modal_ != nullptr) {
    const std::array waves{modal_->scatter(frame.direction, frame.e_y), modal_->scatter(frame.direction, frame.e_x)};
    std::ranges::for_each(waves, add);
    return modal_->far_fields(waves, directions);
  }
  Fields fields;
  for (const Polarization polarization : problem_.plan.polarizations) {
    Excitation excitation(problem_, frame, polarization);
    SolverMonitor silent;
    report.absorb(excitation.solve(silent));
    add(basic_cross_sections(problem_, excitation));
    fields.at(std::size_t(polarization)) = problem_.far_field.amplitudes(excitation.dipoles(), directions);
  }
  return fields;
}

/// The fields end with those on the sphere's nodes, backwards and forwards.
void OrientationSampler::add_derived(const Frame& frame, const Fields& fields, Values& values) const {
  const double area = square(problem_.particle.scale.side / problem_.far_field.k);
  const auto& [f_y, f_x] = fields;
  const std::size_t backward = f_y.size() - 2, first = backward - sphere_.weights.size();
  for (std::size_t i = 0; i < sphere_.weights.size(); ++i) {
    const double share = area * sphere_.weights[i] * (norm2(f_x[first + i]) + norm2(f_y[first + i])) / 2;
    values[scattering] += share;
    values[forward_scattering] += share * dot(sphere_.directions[i], frame.direction);
  }
  values[dichroism] = 4 * pi * area * (dot(f_x.back(), frame.e_y) - dot(f_y.back(), frame.e_x)).imag();
  // The backscattered intensities, as means over the direction of a linear polarization.
  const Complex xx = dot(f_x[backward], frame.e_x), yy = dot(f_y[backward], frame.e_y);
  const Complex xy = dot(f_x[backward], frame.e_y), yx = dot(f_y[backward], frame.e_x);
  const double mixed = (std::norm(xx - yy) + std::norm(xy + yx)) / 2;
  values[copolarized] = pi * area * (std::norm(xx + yy) + mixed);
  values[crosspolarized] = pi * area * (std::norm(xy - yx) + mixed);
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
  const GreatCircles::Samples samples = circles_.samples(circles);
  std::vector<Vec3> directions = samples.directions;
  directions.insert(directions.end(), sphere_.directions.begin(), sphere_.directions.end());
  directions.insert(directions.end(), {-frame.direction, frame.direction});
  Values values(size());
  const Fields fields = respond(frame, directions, values, report);

  const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
  add_derived(frame, fields, values);
  const std::vector<CVec3> f_y = circles_.interpolate(samples, fields[0]),
                           f_x = circles_.interpolate(samples, fields[1]);
  const Values weights = weights_of(turns);
  for (Index row = 0, at = 0; row < plan.theta_rows; ++row) {
    for (std::size_t node = 0; node < circles.size(); ++node, ++at) {
      const Observation observation{
          angles_[row].real() * circles[node].start + angles_[row].imag() * circles[node].turn, normals[node]};
      const MuellerMatrix matrix =
          mueller_matrix(amplitude_matrix(frame, observation, f_x[at], f_y[at]), weights[node]);
      for (int i = 0; i < 16; ++i) values[first_mueller + 16 * row + i] += matrix[i];
    }
  }
  return values;
}

Values OrientationSampler::sample(double beta, double gamma, SolveReport& report) const {
  const Vec3& centre = problem_.plan.laboratory.centre;
  // Turning the particle about the beam is the same as turning the scattering plane, unless the beam is off that axis.
  if (problem_.config.light.beam.kind == BeamKind::plane || (centre.x == 0 && centre.y == 0))
    return sample_at({0, beta, gamma}, alpha_, report);
  return complete_mean(alpha_,
                       [&](Index node) {
                         return sample_at({alpha_.angle(node), beta, gamma},
                                          {.min = alpha_.angle(node), .max = alpha_.angle(node)}, report);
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
  if (wanted.derived) {
    add_derived_quantities(problem_, mean[copolarized] + mean[crosspolarized], sections);
    sections.derived.insert(sections.derived.end(),
                            {{"depolarization", mean[crosspolarized] / mean[copolarized]}, {"CD", mean[dichroism]}});
  }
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
