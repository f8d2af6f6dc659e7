#include "sim/orientation_average.hpp"

#include "sim/cross_sections.hpp"

namespace aureole {
namespace {

constexpr std::size_t first_mueller = 2;  // the integrand holds Cext, Cabs and then the Mueller matrix row by row

/// The integrand for one pair of solves, with the Mueller matrix averaged over the given turns of alpha.
Values sample_orientation(Problem& problem, const Orientation& solved_at, const AngleRule& turns, SolveReport& report) {
  const Plan& plan = problem.plan;
  const Frame frame = in_particle_frame(plan.laboratory, solved_at);
  std::vector<Observation> observations;
  std::vector<Vec3> directions;
  for (Index node = 0; node < turns.nodes(); ++node) {
    const Frame turned = in_particle_frame(plan.laboratory, {turns.angle(node), solved_at.beta, solved_at.gamma});
    for (Index row = 0; row < plan.theta_rows; ++row) {
      observations.push_back(observe_in_plane(turned, plan.plane.value(), 0, plan.theta(row)));
      directions.push_back(observations.back().direction);
    }
  }
  std::array<std::vector<CVec3>, 2> amplitudes;
  double extinction = 0, absorption = 0;
  for (const Polarization polarization : plan.polarizations) {
    Excitation excitation(problem, frame, polarization);
    SolverMonitor silent;
    report.absorb(excitation.solve(silent));
    const CrossSections sections = basic_cross_sections(problem, excitation);
    extinction += sections.extinction / 2;
    absorption += sections.absorption / 2;
    amplitudes.at(std::size_t(polarization)) = problem.far_field.amplitudes(excitation.dipoles(), directions);
  }
  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  return complete_mean(turns,
                       [&](Index node) {
                         Values values(first_mueller + 16 * plan.theta_rows);
                         values[0] = extinction;
                         values[1] = absorption;
                         for (Index row = 0, at = node * plan.theta_rows; row < plan.theta_rows; ++row, ++at) {
                           const MuellerMatrix matrix = mueller_matrix(
                               amplitude_matrix(frame, observations[at], amplitudes[1][at], amplitudes[0][at]));
                           std::ranges::copy(matrix, &values[first_mueller + 16 * row]);
                         }
                         return values;
                       })
      .mean();
}

/// Turning the particle about the beam is the same as turning the scattering plane, unless the beam is off that axis.
Values sample_all_alphas(Problem& problem, double beta, double gamma, SolveReport& report) {
  const AngleRule& alpha = problem.config.light.average.value().alpha;
  const Vec3& centre = problem.plan.laboratory.centre;
  if (problem.config.light.beam.kind == BeamKind::plane || (centre.x == 0 && centre.y == 0)) {
    return sample_orientation(problem, {0, beta, gamma}, alpha, report);
  }
  return complete_mean(alpha,
                       [&](Index node) {
                         return sample_orientation(problem, {alpha.angle(node), beta, gamma},
                                                   {.min = alpha.angle(node), .max = alpha.angle(node)}, report);
                       })
      .mean();
}

}  // namespace

Result run_orientation_average(Problem& problem, Observer& observer) {
  const OrientationRule& rule = problem.config.light.average.value();
  Result result;
  Index done = 0;
  const auto integrand = [&](std::span<const NodePair> nodes) {
    std::vector<Values> values(nodes.size());
    std::vector<SolveReport> reports(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const Orientation orientation{0, rule.beta.angle(nodes[i].outer), rule.gamma.angle(nodes[i].inner)};
      values[i] = sample_all_alphas(problem, orientation.beta, orientation.gamma, reports[i]);
      result.solves.absorb(reports[i]);
      observer.orientation_done(orientation, ++done, rule.beta.nodes() * rule.gamma.nodes());
    }
    return values;
  };
  // At the poles gamma turns the particle about the same axis as alpha.
  const auto at_pole = [&](Index node) {
    return !rule.beta.is_point() && rule.alpha.max - rule.alpha.min == 360 &&
           std::fmod(rule.beta.angle(node), 180) == 0;
  };
  const Mean2d average = mean_over_two_angles(rule.beta, rule.gamma, integrand, at_pole);
  result.quadratures.push_back({"_orient_avg", {rule.beta, rule.gamma, average.report}});
  if (!average.report.converged && rule.beta.tolerance > 0) {
    result.warnings.push_back(
        fmt::format("the orientation average has a relative error of {:.2g}, above its tolerance of {:g}",
                    average.report.relative_error, rule.beta.tolerance));
  }
  CrossSections sections;
  sections.extinction = average.mean[0];
  sections.absorption = average.mean[1];
  sections.solve = result.solves;
  result.cross_sections.push_back({"", sections});
  observer.cross_sections(result.cross_sections.back());
  if (!problem.plan.plane) return result;
  AngularTable table;
  for (Index row = 0; row < problem.plan.theta_rows; ++row) {
    table.theta.push_back(problem.plan.theta(row));
    std::copy_n(&average.mean[first_mueller + 16 * row], 16, table.mueller.emplace_back().begin());
  }
  result.tables.push_back({"", std::move(table)});
  return result;
}

}  // namespace aureole
