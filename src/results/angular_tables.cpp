#include "results/angular_tables.hpp"

namespace aureole {

AngularTables::AngularTables(Problem& problem) : problem_(problem) {
  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  const Plan& plan = problem.plan;
  const int vorticity = problem.config.light.beam.vorticity;
  for (Index row = 0; row < plan.theta_rows; ++row) {
    plane_.theta.push_back(plan.theta(row));
    plane_.observations.push_back(observe_in_plane(plan.frame, plan.plane.value(), vorticity, plan.theta(row)));
  }
  choose_samples(plane_, plane_.theta, plan.plane ? 1 : 0, [&](Index, double theta) {
    return observe_in_plane(plan.frame, plan.plane.value(), 0, theta).direction;
  });
  const WantedResults& wanted = problem.config.wanted;
  if (!wanted.needs_grid()) return;
  const auto add = [&](double theta, double phi) {
    grid_.theta.push_back(theta);
    grid_.phi.push_back(phi);
    grid_.observations.push_back(observe_at(plan.frame, plan.substrate.has_value(), vorticity, theta, phi));
  };
  const AngleGrid& angles = wanted.angles;
  for (std::size_t i = 0; i < angles.theta.size(); ++i) {
    if (wanted.phi_multipliers != 0) {
      for (Index node = 0; node < angles.phi_rule.nodes(); ++node) add(angles.theta[i], angles.phi_rule.angle(node));
    } else if (angles.paired) {
      add(angles.theta[i], angles.phi[i]);
    } else {
      for (const double phi : angles.phi) add(angles.theta[i], phi);
    }
  }
  const Index circles = angles.paired ? 0 : std::ssize(grid_.phi) / std::ssize(angles.theta);
  choose_samples(grid_, angles.theta, circles, [&](Index circle, double theta) {
    return observe_at(plan.frame, false, 0, theta, grid_.phi[circle]).direction;
  });
}

void AngularTables::choose_samples(Set& set, const std::vector<double>& angles, Index count,
                                   const std::function<Vec3(Index, double)>& direction) const {
  const FarField& far = problem_.far_field;
  if (count == 0 || far.substrate) {
    for (const Observation& observation : set.observations) set.samples.directions.push_back(observation.direction);
    return;
  }
  std::vector<GreatCircles::Circle> circles;
  for (Index i = 0; i < count; ++i) circles.push_back({direction(i, 0), direction(i, 90)});
  constexpr double digits = 14;
  set.samples = set.circles.emplace(far.degree(digits), angles, far.sampling.kernels).samples(circles);
}

void AngularTables::observe(const Solution& solved) {
  const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
  const Vec3& a = solved.frame.direction;
  if (solved.polarization == Polarization::given) return;
  const bool stands_for_both = std::ranges::count(problem_.plan.polarizations, Polarization::x) == 0;
  for (Set* set : {&plane_, &grid_}) {
    const auto field = [&](std::span<const Vec3> directions) {
      std::vector<CVec3> values = problem_.far_field.amplitudes(solved.dipoles(), directions);
      return set->circles ? set->circles->interpolate(set->samples, values) : std::move(values);
    };
    (solved.polarization == Polarization::y ? set->f_y : set->f_x) = field(set->samples.directions);
    if (!stands_for_both) continue;
    // A quarter turn about the beam takes X to Y and leaves the particle as it was.
    std::vector<Vec3> turned = set->samples.directions;
    for (Vec3& n : turned) n = dot(n, a) * a + cross(a, n);
    set->f_x = field(turned);
    for (CVec3& f : set->f_x) f = dot(f, a) * a - cross(a, f);
  }
}

AngularTable AngularTables::tabulate(const Set& set) const {
  const WantedResults& wanted = problem_.config.wanted;
  const FarField& far = problem_.far_field;
  AngularTable table{set.theta, set.phi, {}, {}, {}};
  for (std::size_t i = 0; i < set.observations.size(); ++i) {
    const AmplitudeMatrix s = amplitude_matrix(problem_.plan.frame, set.observations[i], set.f_x[i], set.f_y[i]);
    const double medium = far.is_in_substrate(set.observations[i].direction) ? far.substrate->index.value().real() : 1;
    if (wanted.amplitude) table.amplitude.push_back(s);
    if (wanted.mueller) table.mueller.push_back(mueller_matrix(s, medium * problem_.flux_factor()));
  }
  return table;
}

AngularTable AngularTables::integrate_over_phi(const AngularTable& grid, int multiplier) const {
  const AngleGrid& angles = problem_.config.wanted.angles;
  AngularTable table;
  table.theta = angles.theta;
  std::vector<double> factors;
  for (Index node = 0; node < angles.phi_rule.nodes(); ++node) {
    const int order = 2 * ((multiplier + 1) / 2);
    const Complex harmonic = cis(order * angles.phi_rule.angle(node) * degree);
    factors.push_back(multiplier == 0 || multiplier % 2 == 1 ? harmonic.real() : harmonic.imag());
  }
  for (Index row = 0; row < std::ssize(angles.theta); ++row) {
    const Romberg result = complete_mean(angles.phi_rule, [&](Index node) {
      const MuellerMatrix& matrix = grid.mueller[row * angles.phi_rule.nodes() + node];
      return Values(Values(matrix.data(), matrix.size()) *= factors[node]);
    });
    std::ranges::copy(result.mean(), table.mueller.emplace_back().begin());
    const double size2 = (result.mean() * result.mean()).sum();
    table.error.push_back(size2 == 0 ? 0 : std::sqrt((result.error() * result.error()).sum() / size2));
  }
  return table;
}

std::vector<Named<AngularTable>> AngularTables::finish() const {
  const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
  const WantedResults& wanted = problem_.config.wanted;
  std::vector<Named<AngularTable>> tables;
  if (!plane_.theta.empty()) tables.push_back({"", tabulate(plane_)});
  AngularTable grid = tabulate(grid_);
  constexpr std::array endings{"_integr", "_integr_c2", "_integr_s2", "_integr_c4", "_integr_s4"};
  for (int multiplier = 0; multiplier < std::ssize(endings); ++multiplier) {
    if ((wanted.phi_multipliers >> multiplier & 1) != 0)
      tables.push_back({endings.at(multiplier), integrate_over_phi(grid, multiplier)});
  }
  if (wanted.grid) tables.push_back({"_scatgrid", std::move(grid)});
  return tables;
}

}  // namespace aureole
