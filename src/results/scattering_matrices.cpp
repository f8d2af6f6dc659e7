// Amplitude and Mueller matrices: in a plane, on a grid of directions, and integrated over phi. Each solution gives
// samples of its far field, and those of the two polarizations are then joined.
#include "results/scattering_matrices.hpp"

#include <numeric>

#include "observables/great_circles.hpp"
#include "results/adjoint.hpp"
#include "results/observable.hpp"

namespace aureole {
namespace {

/// The directions of one table. They go by `angles`, then by `circles`, which are great circles that hold them all.
struct Directions {
  std::string table;  // the ending of its name
  std::vector<Axis> axes;
  Index count = 0;
  std::function<Observation(Index)> observation = {};
  std::vector<double> angles = {};
  std::vector<GreatCircles::Circle> circles = {};
};

Directions in_plane(const Problem& problem, const Frame& frame) {
  const Plan& plan = problem.plan;
  const ScatteringPlane plane = plan.plane.value();
  Directions directions{"", {plane_angles(plan)}, plan.theta_rows};
  directions.observation = [&plan, frame, plane, vorticity = problem.config.light.beam.vorticity](Index row) {
    return observe_in_plane(frame, plane, vorticity, plan.theta(row));
  };
  directions.angles = directions.axes.front().values;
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
  const Index columns = std::ssize(phis);
  Directions directions{"_scatgrid", {}, grid.paired ? columns : std::ssize(grid.theta) * columns};
  directions.observation = [&problem, &grid, frame, phis, columns](Index i) {
    return observe_at(frame, !problem.background->is_uniform(), problem.config.light.beam.vorticity,
                      grid.theta[grid.paired ? i : i / columns], phis[i % columns]);
  };
  if (grid.paired) {
    directions.axes = {Axis::counting("direction", columns)};
    return directions;
  }
  directions.axes = {Axis::of("grid_theta", "degree", grid.theta), Axis::of("grid_phi", "degree", phis)};
  directions.angles = grid.theta;
  for (const double phi : phis) {
    directions.circles.push_back(
        {observe_at(frame, false, 0, 0, phi).direction, observe_at(frame, false, 0, 90, phi).direction});
  }
  return directions;
}

/// In free space the far field is interpolated from a few samples on each circle. Otherwise every direction is one.
std::optional<GreatCircles> circles_for(const Problem& problem, const Directions& directions, GreatCircles::Use use) {
  if (directions.circles.empty() || !problem.background->is_uniform()) return {};
  constexpr double digits = 14;
  return GreatCircles(problem.far_field.degree(digits), directions.angles, problem.far_field.sampling.kernels, use);
}

void set_amplitudes(Dataset& results, const std::string& name, std::vector<Axis> axes,
                    std::span<const AmplitudeMatrix> matrices) {
  axes.push_back(Axis::of("element", "", {1, 2, 3, 4}));
  results.set({name, "1", "Amplitude matrix S1 to S4", Rule::amplitude}, axes,
              std::span(matrices.front().data(), 4 * matrices.size()));
}

void set_mueller(Dataset& results, const std::string& name, Goal goal, std::vector<Axis> axes,
                 std::span<const MuellerMatrix> matrices) {
  axes.insert(axes.end(), {Axis::stokes("row"), Axis::stokes("column")});
  const double* first = matrices.front().data();
  results.set({name, "1", "Mueller matrix; S11 is k^2 dCsca/dOmega", Rule::additive, goal}, axes,
              std::vector<double>(first, first + 16 * matrices.size()));
}

/// This solution's samples; and those of X too, if symmetry left that unsolved.
Dataset sample_far_field(const Solution& solution, const Directions& directions) {
  if (solution.polarization == Polarization::given) return {};
  const Problem& problem = solution.problem;
  std::vector<Vec3> sampled;
  if (const auto circles = circles_for(problem, directions, GreatCircles::Use::sampling_only)) {
    sampled = circles->samples(directions.circles).directions;
  } else {
    for (Index i = 0; i < directions.count; ++i) sampled.push_back(directions.observation(i).direction);
  }
  Dataset results;
  const auto keep = [&](const char* name, const std::vector<CVec3>& field) {
    results.set({name + directions.table, "1", "Samples of the far field", Rule::amplitude},
                {Axis::counting("sample" + directions.table, std::ssize(field)), Axis::components()},
                std::span(&field.front().x, 3 * field.size()));
  };
  keep("far", problem.far_field.amplitudes(solution.dipoles(), sampled));
  if (std::ranges::count(problem.plan.polarizations, Polarization::x) > 0) return results;
  // A quarter turn about the beam takes X to Y and leaves the particle as it was.
  const Vec3& a = solution.frame.direction;
  for (Vec3& n : sampled) n = dot(n, a) * a + cross(a, n);
  std::vector<CVec3> f_x = problem.far_field.amplitudes(solution.dipoles(), sampled);
  for (CVec3& f : f_x) f = dot(f, a) * a - cross(a, f);
  keep("turned", f_x);
  return results;
}

/// Replaces the samples by the amplitude matrix, if that is to be kept. Returns the Mueller matrix, if that is wanted.
std::vector<MuellerMatrix> join_samples(const Problem& problem, const Frame& frame, const Directions& directions,
                                        bool keeps_amplitudes, Dataset& results) {
  const auto circles = circles_for(problem, directions, GreatCircles::Use::interpolating);
  const GreatCircles::Samples samples = circles ? circles->samples(directions.circles) : GreatCircles::Samples{};
  const auto take = [&](const std::string& name) {
    const std::vector<double>& values = results.at(name).values;
    const std::span sampled(reinterpret_cast<const CVec3*>(values.data()), values.size() / 6);
    auto field = circles ? circles->interpolate(samples, sampled) : std::vector(sampled.begin(), sampled.end());
    results.erase_if([&](const Array& array) { return array.name == name; });
    return field;
  };
  const std::string solved_x = "far" + directions.table + "_X";
  const std::vector<CVec3> f_y = take("far" + directions.table + "_Y");
  const std::vector<CVec3> f_x = take(results.contains(solved_x) ? solved_x : "turned" + directions.table + "_Y");

  std::vector<AmplitudeMatrix> amplitudes(keeps_amplitudes ? directions.count : 0);
  std::vector<MuellerMatrix> matrices(problem.config.wanted.mueller ? directions.count : 0);
  const double flux = incident_flux(problem);
  for (Index i = 0; i < directions.count; ++i) {
    const Observation observation = directions.observation(i);
    const AmplitudeMatrix s = amplitude_matrix(frame, observation, f_x[i], f_y[i]);
    if (keeps_amplitudes) amplitudes[i] = s;
    if (!matrices.empty())
      matrices[i] = mueller_matrix(s, problem.background->index_towards(observation.direction).real() / flux);
  }
  if (keeps_amplitudes) set_amplitudes(results, "ampl" + directions.table, directions.axes, amplitudes);
  return matrices;
}

void join_in_plane(const Problem& problem, const Frame& frame, Dataset& results) {
  if (!problem.plan.plane) return;
  const auto matrices =
      join_samples(problem, frame, in_plane(problem, frame), problem.config.wanted.amplitude, results);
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
  const auto matrices = join_samples(problem, frame, directions, wanted.amplitude && wanted.grid, results);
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

/// Of the amplitude and Mueller matrices in these directions.
void adjoint_of_matrices(Adjoint& adjoint, const Directions& directions) {
  const std::span<const double> on_amplitudes = adjoint.joint_weights("ampl" + directions.table),
                                on_mueller = adjoint.joint_weights("mueller" + directions.table);
  constexpr Index amplitude_parts = 8, mueller_parts = 16;
  const auto row_of = [](std::span<const double> all, Index i, Index width) {
    return all.empty() ? all : all.subspan(i * width, width);
  };
  const auto counts = [](double weight) { return weight != 0; };
  std::vector<Index> rows;
  std::vector<Vec3> sampled;
  for (Index i = 0; i < directions.count; ++i) {
    if (std::ranges::none_of(row_of(on_amplitudes, i, amplitude_parts), counts) &&
        std::ranges::none_of(row_of(on_mueller, i, mueller_parts), counts))
      continue;
    rows.push_back(i);
    sampled.push_back(directions.observation(i).direction);
  }
  if (rows.empty()) return;

  const Problem& problem = adjoint.problem;
  std::vector<CVec3> f_y = problem.far_field.amplitudes(adjoint.solutions[0]->dipoles(), sampled),
                     f_x = problem.far_field.amplitudes(adjoint.solutions[1]->dipoles(), sampled), factors(rows.size());
  std::vector<CVec3>& own = adjoint.solution.polarization == Polarization::y ? f_y : f_x;
  for (std::size_t j = 0; j < rows.size(); ++j) {
    const Observation observation = directions.observation(rows[j]);
    const double scale = problem.background->index_towards(sampled[j]).real() / incident_flux(problem);
    const std::span<const double> a = row_of(on_amplitudes, rows[j], amplitude_parts),
                                  b = row_of(on_mueller, rows[j], mueller_parts);
    const auto weighted = [&] {
      const AmplitudeMatrix s = amplitude_matrix(adjoint.solution.frame, observation, f_x[j], f_y[j]);
      return std::inner_product(a.begin(), a.end(), reinterpret_cast<const double*>(s.data()), 0.0) +
             std::inner_product(b.begin(), b.end(), mueller_matrix(s, scale).begin(), 0.0);
    };
    const double size = std::sqrt(norm2(f_x[j]) + norm2(f_y[j]));
    for (int c = 0; c < 3; ++c) factors[j][c] = quadratic_slope(own[j][c], size > 0 ? size : 1, weighted);
  }
  adjoint.add_amplitudes(sampled, factors);
}

void adjoint_in_plane(Adjoint& adjoint) {
  if (adjoint.problem.plan.plane) adjoint_of_matrices(adjoint, in_plane(adjoint.problem, adjoint.solution.frame));
}

void adjoint_on_grid(Adjoint& adjoint) {
  adjoint_of_matrices(adjoint, on_grid(adjoint.problem, adjoint.solution.frame));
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
                                             return sample_far_field(solution,
                                                                     in_plane(solution.problem, solution.frame));
                                           },
                                       .join = join_in_plane,
                                       .adjoint = adjoint_in_plane,
                                       .is_sampled_from_far_field = true,
                                       .resolves_azimuth = true};

extern const Observable grid_matrices{
    .is_wanted = [](const Config& config) { return config.wanted.needs_grid(); },
    .measure =
        [](const Solution& solution) { return sample_far_field(solution, on_grid(solution.problem, solution.frame)); },
    .join = join_on_grid,
    .adjoint = adjoint_on_grid,
    .resolves_azimuth = true};

}  // namespace aureole
