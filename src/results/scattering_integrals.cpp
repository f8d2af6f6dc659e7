// Csca and the asymmetry vector g, by integrating the far field over directions.
#include "results/scattering_integrals.hpp"

#include "results/adjoint.hpp"
#include "results/convergence.hpp"
#include "results/cross_sections.hpp"

namespace aureole {
namespace {

std::vector<double> intensities(const Solution& solution, std::span<const Vec3> directions) {
  const Problem& problem = solution.problem;
  return scattered_intensities(problem, directions, problem.far_field.amplitudes(solution.dipoles(), directions));
}

/// By ADDA's Romberg scheme, on the angles of the user's file.
Dataset measure_by_rule(const Solution& solution) {
  const Problem& problem = solution.problem;
  const WantedResults& wanted = problem.config.wanted;
  const AngleRule &polar = wanted.sphere.value().theta, &around = wanted.sphere->phi;
  std::vector<Vec3> directions;
  for (Index i = 0; i < polar.nodes(); ++i) {
    for (Index j = 0; j < around.nodes(); ++j) {
      directions.push_back(
          observe_at(solution.frame, !problem.background->is_uniform(), 0, polar.angle(i), around.angle(j)).direction);
    }
  }
  const std::vector<double> intensity = intensities(solution, directions);

  // ADDA takes 4 pi times the mean, even if the angles cover only a cone.
  const double covered =
      (std::cos(polar.min * degree) - std::cos(polar.max * degree)) * (around.max - around.min) / 720;
  const double solid_angle = 4 * pi * (problem.config.follows_adda ? 1 : covered);
  Dataset records;
  const auto integral = [&](const std::string& name, auto weight) {
    const Mean2d result = mean_over_two_angles(polar, around, [&](std::span<const NodePair> nodes) {
      std::vector<Values> values;
      for (const auto [i, j] : nodes) {
        const Index at = i * around.nodes() + j;
        values.push_back({intensity[at] * weight(directions[at])});
      }
      return values;
    });
    records.merge(to_dataset(Quadrature{polar, around, result.report}, "int_" + name));
    return solid_angle * result.mean[0];
  };
  ScatteringIntegrals integrals;
  if (wanted.scattering || wanted.asymmetry) integrals.scattering = integral("Csca", [](const Vec3&) { return 1.0; });
  const std::array<Vec3, 3> axes = problem.background->axes(solution.frame);
  for (int axis = 0; axis < 3 && (wanted.scattering_vector || wanted.asymmetry); ++axis) {
    integrals.moment[axis] =
        integral(std::string("asym_") + "xyz"[axis], [&](const Vec3& n) { return dot(n, axes[axis]); });
  }

  Dataset results = to_dataset(integrals, wanted);
  results.merge(std::move(records));
  if (!results.contains("Csca")) return results;
  if (covered < 1) {
    results.set({"Csca_cone", "um^2", "Scattering into the angles of the rule", Rule::additive, Goal::none, false},
                integrals.scattering * 4 * pi * covered / solid_angle);
  } else if (problem.background->is_lossless() && !problem.config.follows_adda) {
    const double error = integrals.scattering / cross_sections_of(solution).scattering - 1;
    constexpr double noticeable = 0.003;
    if (std::abs(error) > noticeable) {
      results.warn(
          fmt::format("the angles of -alldir_inp or alldir_params.dat are too few: Csca is {:+.1f}% from Cext "
                      "- Cabs. Without that file it is exact",
                      100 * error));
    }
  }
  return results;
}

SphereNodes exact_rule(const Problem& problem) {
  const double digits = std::clamp(2 - std::log10(problem.config.solver.tolerance), 7.0, 14.0);
  return problem.background->scattering_rule(problem.far_field, digits);
}

void adjoint_of_integrals(Adjoint& adjoint) {
  const WantedResults& wanted = adjoint.problem.config.wanted;
  ScatteringIntegrals weights;
  if (wanted.scattering || wanted.asymmetry) weights.scattering = adjoint.weight("Csca");
  std::ranges::copy(adjoint.weights("Csca.g"), &weights.moment.x);
  add_integrals(adjoint, weights);
}

void derive_asymmetry(const Config& config, Dataset& results, const std::string& ending) {
  if (!config.wanted.asymmetry) return;
  results.set({"g" + ending, "1", "Asymmetry vector", Rule::ratio, Goal::fraction},
              1 / results.value("Csca" + ending) * results.vector("Csca.g" + ending));
}

}  // namespace

std::vector<double> scattered_intensities(const Problem& problem, std::span<const Vec3> directions,
                                          std::span<const CVec3> amplitudes) {
  const double area = square(problem.particle.scale.side / problem.far_field.k) / incident_flux(problem);
  std::vector<double> values(directions.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = area * (1.0 / problem.background->index_towards(directions[i])).real() * norm2(amplitudes[i]);
  return values;
}

ScatteringIntegrals integrate_over_all_directions(const Solution& solution) {
  const Problem& problem = solution.problem;
  const SphereNodes nodes = exact_rule(problem);
  const std::vector<double> intensity = intensities(solution, nodes.directions);
  ScatteringIntegrals integrals;
  Vec3 moment;
  for (std::size_t i = 0; i < intensity.size(); ++i) {
    integrals.scattering += nodes.weights[i] * intensity[i];
    moment = moment + nodes.weights[i] * intensity[i] * nodes.directions[i];
  }
  const std::array<Vec3, 3> axes = problem.background->axes(solution.frame);
  for (int axis = 0; axis < 3; ++axis) integrals.moment[axis] = dot(moment, axes[axis]);
  return integrals;
}

void add_integrals(Adjoint& adjoint, const ScatteringIntegrals& weights) {
  if (weights.scattering == 0 && weights.moment == Vec3{}) return;
  const Problem& problem = adjoint.problem;
  SphereNodes nodes = exact_rule(problem);
  const auto [x, y, z] = problem.background->axes(adjoint.solution.frame);
  const Vec3 along = weights.moment.x * x + weights.moment.y * y + weights.moment.z * z;
  for (std::size_t i = 0; i < nodes.weights.size(); ++i)
    nodes.weights[i] *= weights.scattering + dot(along, nodes.directions[i]);
  adjoint.add_intensities(nodes.directions, problem.far_field.amplitudes(adjoint.solution.dipoles(), nodes.directions),
                          nodes.weights);
}

Dataset to_dataset(const ScatteringIntegrals& integrals, const WantedResults& wanted) {
  Dataset results;
  if (wanted.scattering || wanted.asymmetry)
    results.set({"Csca", "um^2", "Scattering cross section", Rule::additive, Goal::cross_section},
                integrals.scattering);
  if (wanted.scattering_vector || wanted.asymmetry)
    results.set({"Csca.g", "um^2", "Scattering cross section times the asymmetry vector"}, integrals.moment);
  return results;
}

extern const Observable whole_sphere_integrals{
    .is_wanted = [](const Config& config) { return config.wanted.needs_sphere() && !config.wanted.sphere; },
    .measure =
        [](const Solution& solution) {
          return to_dataset(integrate_over_all_directions(solution), solution.problem.config.wanted);
        },
    .derive = derive_asymmetry,
    .adjoint = adjoint_of_integrals,
    .is_sampled_from_far_field = true};

extern const Observable ruled_integrals{
    .is_wanted = [](const Config& config) { return config.wanted.needs_sphere() && config.wanted.sphere; },
    .measure = measure_by_rule,
    .derive = derive_asymmetry,
    .resolves_azimuth = true};

}  // namespace aureole
