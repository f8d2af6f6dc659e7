#include "jobs/orientation_sampler.hpp"

#include "results/cross_sections.hpp"
#include "system/block_solve.hpp"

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

OrientationSampler::OrientationSampler(Problem& problem, const AngleRule& alpha, const TMatrix* modal)
    : problem_(problem),
      alpha_(alpha),
      modal_(modal),
      degree_(modal != nullptr ? modal->degree() + 1
                               : problem.far_field.degree(2 - std::log10(problem.plan.solver.tolerance))),
      mueller_circle_(2 * (degree_ + 2), plane_angles(problem.plan), problem.far_field.sampling.kernels),
      circles_(degree_, mueller_circle_.sampled_angles(), problem.far_field.sampling.kernels) {
  for (const double theta : mueller_circle_.sampled_angles()) angles_.push_back(cis(theta * degree));
  if (problem.config.wanted.needs_sphere() || problem.config.wanted.pressure) sphere_ = sphere_rule(2 * degree_);
}

/// One orientation, and the scattering planes in which it is seen.
struct OrientationSampler::View {
  Frame frame;
  std::vector<GreatCircles::Circle> circles = {};
  std::vector<Vec3> normals = {};
  Values weights = {};  // of the planes
  GreatCircles::Samples samples = {};
  Fields fields = {};  // in the samples' directions
  Sample result = {};
};

OrientationSampler::View OrientationSampler::view(const Orientation& solved_at, const AngleRule& turns) const {
  const Plan& plan = problem_.plan;
  View view{in_particle_frame(plan.laboratory, solved_at)};
  for (Index node = 0; node < turns.nodes() && plan.plane; ++node) {
    const Frame turned =
        in_particle_frame(plan.laboratory, {solved_at.alpha + turns.angle(node), solved_at.beta, solved_at.gamma});
    const Observation sideways = observe_in_plane(turned, *plan.plane, 0, 90);
    view.circles.push_back({turned.direction, sideways.direction});
    view.normals.push_back(sideways.perpendicular);
  }
  view.weights = weights_of(turns);
  view.samples = circles_.samples(view.circles);
  std::vector<Vec3>& directions = view.samples.directions;
  directions.insert(directions.end(), sphere_.directions.begin(), sphere_.directions.end());
  directions.insert(directions.end(), {-view.frame.direction, view.frame.direction});
  view.result.values.resize(size());
  return view;
}

void OrientationSampler::solve(std::span<View> views, Index width) const {
  const auto note = [](View& view, Index polarization, const Polarized& light) {
    for (Index i = 0; const double value : {light.extinction, light.absorption, light.unabsorbed}) {
      view.result.values[unpolarized + i] += value / 2;
      if (Polarization(polarization) == Polarization::y) view.result.values[polarized_y + i] = value;
      ++i;
    }
  };
  if (modal_ != nullptr) {
    for (View& view : views) {
      const auto waves = modal_->scatter(view.frame);
      for (const Index i : {0, 1}) note(view, i, waves.at(i).sections);
      view.fields = modal_->far_fields(waves, view.samples.directions);
    }
    return;
  }
  const auto make = [&](Index i) {
    return std::make_unique<Solution>(problem_, views[i / 2].frame, Polarization(i % 2));
  };
  const auto take = [&](Index i, const Solution& solved, const SolveReport& report) {
    View& view = views[i / 2];
    view.result.report.absorb(report);
    const CrossSections sections = basic_cross_sections(problem_, solved);
    note(view, i % 2, {sections.extinction, sections.absorption, unabsorbed(problem_, solved, sections)});
    view.fields.at(i % 2) = problem_.far_field.amplitudes(solved.dipoles(), view.samples.directions);
  };
  solve_batch(problem_, {2 * std::ssize(views), make, take}, width);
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

void OrientationSampler::add_mueller(View& view) const {
  const std::vector<CVec3> f_y = circles_.interpolate(view.samples, view.fields[0]),
                           f_x = circles_.interpolate(view.samples, view.fields[1]);
  std::vector<MuellerMatrix> means(angles_.size());
  for (std::size_t row = 0, at = 0; row < angles_.size(); ++row) {
    for (std::size_t node = 0; node < view.circles.size(); ++node, ++at) {
      const auto& [start, turn] = view.circles[node];
      const Observation observation{angles_[row].real() * start + angles_[row].imag() * turn, view.normals[node]};
      const MuellerMatrix matrix =
          mueller_matrix(amplitude_matrix(view.frame, observation, f_x[at], f_y[at]), view.weights[node]);
      for (int i = 0; i < 16; ++i) means[row][i] += matrix[i];
    }
  }
  for (Index at = first_mueller; const MuellerMatrix& mean : mueller_circle_.interpolate(std::move(means))) {
    for (const double element : mean) view.result.values[at++] = element;
  }
}

std::vector<OrientationSampler::Sample> OrientationSampler::sample(std::span<const Orientation> orientations,
                                                                   Index width) const {
  const Vec3& centre = problem_.plan.laboratory.centre;
  // Turning the particle about the beam is the same as turning the scattering plane, unless the beam is off that axis.
  const bool on_axis = problem_.config.light.beam.kind == BeamKind::plane || (centre.x == 0 && centre.y == 0);
  const Values weights = on_axis ? Values{1} : weights_of(alpha_);
  std::vector<Sample> samples(orientations.size(), {Values(size()), {}});
  for (Index node = 0; node < std::ssize(weights); ++node) {
    std::vector<View> views;
    for (Orientation orientation : orientations) {
      orientation.alpha += on_axis ? 0 : alpha_.angle(node);
      views.push_back(view(orientation, on_axis ? alpha_ : AngleRule{.max = 0}));
    }
    solve(views, width);
    const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
    for (std::size_t i = 0; i < views.size(); ++i) {
      add_derived(views[i].frame, views[i].fields, views[i].result.values);
      add_mueller(views[i]);
      samples[i].values += weights[node] * views[i].result.values;
      samples[i].report.absorb(views[i].result.report);
    }
  }
  return samples;
}

std::array<Polarized, 2> OrientationSampler::by_polarization(const Values& values) {
  const auto x = [&](Index i) { return 2 * values[unpolarized + i] - values[polarized_y + i]; };
  return {{{values[polarized_y], values[polarized_y + 1], values[polarized_y + 2]}, {x(0), x(1), x(2)}}};
}

void OrientationSampler::report(const Values& mean, Result& result) const {
  const WantedResults& wanted = problem_.config.wanted;
  CrossSections sections;
  sections.extinction = mean[unpolarized];
  sections.absorption = mean[unpolarized + 1];
  sections.unabsorbed = mean[unpolarized + 2];
  const Vec3 forward{0, 0, mean[forward_scattering]};
  if (wanted.scattering || wanted.asymmetry) sections.scattering = mean[scattering];
  if (wanted.scattering_vector || wanted.asymmetry) sections.scattering_vector = forward;
  if (wanted.asymmetry) sections.asymmetry = 1 / mean[scattering] * forward;
  if (wanted.pressure) sections.pressure = {{0, 0, sections.extinction}, forward};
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
