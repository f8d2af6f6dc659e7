// Amplitude and Mueller matrices: in a plane, on a grid of directions, and integrated over phi. The amplitude matrix is
// linear in the two polarizations' far fields, so each solution gives a term of it, and the terms are then joined.
#include "results/scattering_matrices.hpp"

#include "observables/great_circles.hpp"
#include "results/observable.hpp"

namespace aureole {
namespace {

/// The directions of one table. They go by `angles`, then by `circles`, which are great circles that hold them all.
struct Directions {
  std::string table;  // the ending of its name
  std::vector<Axis> axes;
  std::vector<Observation> observations = {};
  std::vector<double> angles = {};
  std::vector<GreatCircles::Circle> circles = {};
};

Directions in_plane(const Problem& problem, const Frame& frame) {
  const ScatteringPlane plane = problem.plan.plane.value();
  Directions directions{"", {plane_angles(problem.plan)}};
  directions.angles = directions.axes.front().values;
  directions.observations.reserve(directions.angles.size());
  for (const double theta : directions.angles)
    directions.observations.push_back(observe_in_plane(frame, plane, problem.config.light.beam.vorticity, theta));
  directions.circles = {
      {observe_in_plane(frame, plane, 0, 0).direction, observe_in_plane(frame, plane, 0, 90).direction}};
  return directions;
}

std::vector<double> azimuths(const WantedResults& wanted) {
  if (wanted.phi_multipliers == 0) return wanted.angles.phi;
  std::vector<double> nodes(wanted.angles.phi_rule.nodes());
  for (Index node = 0; node < std::ssize(nodes); ++node) nodes[node] = wanted.angles.phi_rule.angle(node);
  return nodes;
}

Directions on_grid(const Problem& problem, const Frame& frame) {
  const AngleGrid& grid = problem.config.wanted.angles;
  const std::vector<double> phis = azimuths(problem.config.wanted);
  Directions directions{"_scatgrid", {}};
  const auto add = [&](double theta, double phi) {
    directions.observations.push_back(
        observe_at(frame, !problem.background->is_uniform(), problem.config.light.beam.vorticity, theta, phi));
  };
  if (grid.paired) {
    directions.axes = {Axis::counting("direction", std::ssize(phis))};
    for (std::size_t i = 0; i < phis.size(); ++i) add(grid.theta[i], phis[i]);
    return directions;
  }
  directions.axes = {Axis::of("grid_theta", "degree", grid.theta), Axis::of("grid_phi", "degree", phis)};
  directions.angles = grid.theta;
  for (const double theta : grid.theta) {
    for (const double phi : phis) add(theta, phi);
  }
  for (const double phi : phis) {
    directions.circles.push_back(
        {observe_at(frame, false, 0, 0, phi).direction, observe_at(frame, false, 0, 90, phi).direction});
  }
  return directions;
}

/// The far field in the directions, each turned by `turn`. In free space it is interpolated from a few on each circle.
std::vector<CVec3> far_field_at(const Solution& solution, const Directions& directions, auto turn) {
  const FarField& far = solution.problem.far_field;
  const auto amplitudes = [&](std::vector<Vec3> sampled) {
    std::ranges::transform(sampled, sampled.begin(), turn);
    return far.amplitudes(solution.dipoles(), sampled);
  };
  if (directions.circles.empty() || !solution.problem.background->is_uniform()) {
    std::vector<Vec3> all(directions.observations.size());
    std::ranges::transform(directions.observations, all.begin(), &Observation::direction);
    return amplitudes(std::move(all));
  }
  constexpr double digits = 14;
  const GreatCircles circles(far.degree(digits), directions.angles, far.sampling.kernels);
  const GreatCircles::Samples samples = circles.samples(directions.circles);
  return circles.interpolate(samples, amplitudes(samples.directions));
}

void set_amplitudes(Dataset& results, const std::string& name, std::vector<Axis> axes,
                    std::span<const AmplitudeMatrix> matrices) {
  axes.push_back(Axis::of("element", "", {1, 2, 3, 4}));
  results.set({name, "1", "Amplitude matrix S1 to S4", Rule::amplitude}, axes,
              std::span(matrices.front().data(), 4 * matrices.size()));
}

void set_mueller(Dataset& results, const std::string& name, Goal goal, std::vector<Axis> axes,
                 std::span<const MuellerMatrix> matrices) {
  axes.insert(axes.end(), {Axis::of("row", "", {1, 2, 3, 4}), Axis::of("column", "", {1, 2, 3, 4})});
  const double* first = matrices.front().data();
  results.set({name, "1", "Mueller matrix; S11 is k^2 dCsca/dOmega", Rule::additive, goal}, axes,
              std::vector<double>(first, first + 16 * matrices.size()));
}

/// This solution's term of the amplitude matrix; or the whole, if symmetry left X unsolved.
Dataset amplitude_term(const Solution& solution, const Directions& directions) {
  if (solution.polarization == Polarization::given) return {};
  const std::size_t count = directions.observations.size();
  std::vector<CVec3> f_y = far_field_at(solution, directions, std::identity{}), f_x(count);
  if (solution.polarization == Polarization::x) std::swap(f_x, f_y);
  if (std::ranges::count(solution.problem.plan.polarizations, Polarization::x) == 0) {
    // A quarter turn about the beam takes X to Y and leaves the particle as it was.
    const Vec3& a = solution.frame.direction;
    f_x = far_field_at(solution, directions, [&](const Vec3& n) { return dot(n, a) * a + cross(a, n); });
    for (CVec3& f : f_x) f = dot(f, a) * a - cross(a, f);
  }
  std::vector<AmplitudeMatrix> matrices(count);
  for (std::size_t i = 0; i < count; ++i)
    matrices[i] = amplitude_matrix(solution.frame, directions.observations[i], f_x[i], f_y[i]);
  Dataset results;
  set_amplitudes(results, "term" + directions.table, directions.axes, matrices);
  return results;
}

/// Replaces the terms by the amplitude matrix, if that is to be kept. Returns the Mueller matrix, if that is wanted.
std::vector<MuellerMatrix> join_terms(const Problem& problem, const Directions& directions, bool keeps_amplitudes,
                                      Dataset& results) {
  std::vector<AmplitudeMatrix> sums(directions.observations.size());
  for (const char* ending : {"_Y", "_X"}) {
    const std::string name = "term" + directions.table + ending;
    if (!results.contains(name)) continue;
    const std::span<const Complex> term = results.at(name).complex_values();
    for (std::size_t i = 0; i < term.size(); ++i) sums[i / 4][i % 4] += term[i];
    results.erase_if([&](const Array& array) { return array.name == name; });
  }
  if (keeps_amplitudes) set_amplitudes(results, "ampl" + directions.table, directions.axes, sums);
  std::vector<MuellerMatrix> matrices;
  matrices.reserve(problem.config.wanted.mueller ? sums.size() : 0);
  const double flux = incident_flux(problem);
  for (std::size_t i = 0; i < sums.size() && problem.config.wanted.mueller; ++i) {
    const double medium = problem.background->index_towards(directions.observations[i].direction).real();
    matrices.push_back(mueller_matrix(sums[i], medium / flux));
  }
  return matrices;
}

void join_in_plane(const Problem& problem, const Frame& frame, Dataset& results) {
  if (!problem.plan.plane) return;
  const auto matrices = join_terms(problem, in_plane(problem, frame), problem.config.wanted.amplitude, results);
  if (!matrices.empty()) results.merge(plane_mueller_dataset(problem.plan, matrices));
}

/// The mean over phi of the grid's matrices times 1, cos 2 phi, sin 2 phi, cos 4 phi or sin 4 phi.
void integrate_over_phi(const AngleGrid& angles, std::span<const MuellerMatrix> grid, int multiplier,
                        Dataset& results) {
  constexpr std::array endings{"_integr", "_integr_c2", "_integr_s2", "_integr_c4", "_integr_s4"};
  const int order = 2 * ((multiplier + 1) / 2);
  std::vector<double> factors, errors;
  for (Index node = 0; node < angles.phi_rule.nodes(); ++node) {
    const Complex harmonic = cis(order * angles.phi_rule.angle(node) * degree);
    factors.push_back(multiplier == 0 || multiplier % 2 == 1 ? harmonic.real() : harmonic.imag());
  }
  std::vector<MuellerMatrix> means(angles.theta.size());
  for (Index row = 0; row < std::ssize(angles.theta); ++row) {
    const Romberg result = complete_mean(angles.phi_rule, [&](Index node) {
      const MuellerMatrix& matrix = grid[row * angles.phi_rule.nodes() + node];
      return Values(Values(matrix.data(), matrix.size()) *= factors[node]);
    });
    std::ranges::copy(result.mean(), means[row].begin());
    const double size2 = (result.mean() * result.mean()).sum();
    errors.push_back(size2 == 0 ? 0 : std::sqrt((result.error() * result.error()).sum() / size2));
  }
  const std::string name = std::string("mueller") + endings.at(multiplier);
  const Axis theta = Axis::of("grid_theta", "degree", angles.theta);
  set_mueller(results, name, multiplier == 0 ? Goal::pattern : Goal::none, {theta}, means);
  results.set({"RMSE_" + name, "1", "Relative error of the integral over phi", Rule::worst}, {theta},
              std::move(errors));
}

void join_on_grid(const Problem& problem, const Frame& frame, Dataset& results) {
  const WantedResults& wanted = problem.config.wanted;
  const Directions directions = on_grid(problem, frame);
  const auto matrices = join_terms(problem, directions, wanted.amplitude && wanted.grid, results);
  constexpr int multipliers = 5;
  for (int multiplier = 0; multiplier < multipliers; ++multiplier) {
    if ((wanted.phi_multipliers >> multiplier & 1) != 0)
      integrate_over_phi(wanted.angles, matrices, multiplier, results);
  }
  if (wanted.grid && wanted.mueller) set_mueller(results, "mueller_scatgrid", Goal::pattern, directions.axes, matrices);
  if (!wanted.angles.paired) return;
  results.set({"direction_theta", "degree", "Polar angle", Rule::per_grid}, directions.axes, wanted.angles.theta);
  results.set({"direction_phi", "degree", "Azimuth", Rule::per_grid}, directions.axes, wanted.angles.phi);
}

}  // namespace

Axis plane_angles(const Plan& plan) {
  std::vector<double> angles(plan.theta_rows);
  for (Index row = 0; row < plan.theta_rows; ++row) angles[row] = plan.theta(row);
  return Axis::of("theta", "degree", std::move(angles));
}

Dataset plane_mueller_dataset(const Plan& plan, std::span<const MuellerMatrix> matrices) {
  Dataset results;
  set_mueller(results, "mueller", Goal::pattern, {plane_angles(plan)}, matrices);
  return results;
}

extern const Observable plane_matrices{.is_wanted = [](const Config& config) { return config.wanted.any_matrix(); },
                                       .measure =
                                           [](const Solution& solution) {
                                             if (!solution.problem.plan.plane) return Dataset{};
                                             return amplitude_term(solution,
                                                                   in_plane(solution.problem, solution.frame));
                                           },
                                       .join = join_in_plane,
                                       .is_sampled_from_far_field = true};

extern const Observable grid_matrices{
    .is_wanted = [](const Config& config) { return config.wanted.needs_grid(); },
    .measure =
        [](const Solution& solution) { return amplitude_term(solution, on_grid(solution.problem, solution.frame)); },
    .join = join_on_grid,
    .resolves_azimuth = true};

}  // namespace aureole
