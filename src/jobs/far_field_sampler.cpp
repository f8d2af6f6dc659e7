#include "jobs/far_field_sampler.hpp"

#include <map>

#include "results/combine.hpp"
#include "results/convergence.hpp"
#include "results/radiation_force.hpp"
#include "results/scattering_matrices.hpp"
#include "system/block_solve.hpp"
#include "tuning/result_memory.hpp"

namespace aureole {
namespace {

/// After a turn about the beam, Y and X both give their mean, and vectors keep only their part along the beam.
void mix_polarizations(FarFieldSample& sample) {
  auto& [y, x] = sample.by_polarization;
  for (const auto part : {&CrossSections::extinction, &CrossSections::absorption, &CrossSections::scattering})
    y.sections.*part = (y.sections.*part + x.sections.*part) / 2;
  y.integrals = {(y.integrals.scattering + x.integrals.scattering) / 2,
                 {0, 0, (y.integrals.moment.z + x.integrals.moment.z) / 2}};
  y.backward.dichroism = (y.backward.dichroism + x.backward.dichroism) / 2;
  x = y;
}

}  // namespace

bool mixes_polarizations(const AngleRule& alpha) {
  return !alpha.is_point() && std::fmod(alpha.max - alpha.min, 180) == 0;
}

Dataset to_dataset(const FarFieldSample& sample, const Config& config, const Plan& plan) {
  const auto& [y, x] = sample.by_polarization;
  Dataset results;
  results.set({"Cext", "um^2", "Extinction cross section"}, (y.sections.extinction + x.sections.extinction) / 2);
  for (const Polarization polarization : {Polarization::y, Polarization::x}) {
    const auto& [sections, integrals, backward] = sample.by_polarization.at(std::size_t(polarization));
    const std::string ending = ending_of(polarization);
    results.merge(to_dataset(sections, config), ending);
    results.merge(to_dataset(integrals, config.wanted), ending);
    if (config.wanted.pressure) results.merge(pressure_dataset({0, 0, sections.extinction}, integrals.moment), ending);
    if (config.wanted.derived) results.merge(to_dataset(backward), ending);
  }
  if (plan.plane) results.merge(plane_mueller_dataset(plan, sample.mueller));
  results.merge(to_dataset(sample.solves));
  return results;
}

FarFieldSampler::FarFieldSampler(Problem& problem, const AngleRule& alpha, const TMatrix* t_matrix)
    : problem_(problem),
      alpha_(alpha),
      t_matrix_(t_matrix),
      degree_(t_matrix != nullptr ? t_matrix->degree() + 1
                                  : problem.far_field.degree(2 - std::log10(problem.plan.solver.tolerance))),
      mueller_circle_(2 * (degree_ + 2), plane_angles(problem.plan).values, problem.far_field.sampling.kernels),
      circles_(degree_, mueller_circle_.sampled_angles(), problem.far_field.sampling.kernels) {
  for (const double theta : mueller_circle_.sampled_angles()) angles_.push_back(cis(theta * degree));
  if (problem.config.wanted.needs_sphere() || problem.config.wanted.pressure) sphere_ = sphere_rule(2 * degree_);
  prepare_series();
}

/// A series needs a whole turn in even steps. To find it from a solution takes the far field in 2 l^2 directions.
void FarFieldSampler::prepare_series() {
  constexpr int highest_degree = 100;  // the tables grow as its cube
  const bool is_even_turn = alpha_.max - alpha_.min == 360 && alpha_.periodic && alpha_.ends_equivalent &&
                            !alpha_.uniform_in_cosine && alpha_.nodes() > 1;
  const bool pays = t_matrix_ != nullptr || alpha_.nodes() >= degree_ || !sphere_.weights.empty();
  const bool is_wanted = problem_.plan.plane || !sphere_.weights.empty();
  if (!is_even_turn || !pays || !is_wanted || degree_ > highest_degree || !light_is_on_axis(problem_) ||
      problem_.plan.laboratory.direction != Vec3{0, 0, 1})
    return;
  const int top = t_matrix_ != nullptr ? t_matrix_->degree() : degree_;
  const HostKernels& kernels = problem_.far_field.sampling.kernels;
  quadrature_.emplace(top, kernels);
  // An angle beyond 180 degrees is one below it in the opposite plane.
  std::vector<double> angles;
  std::map<long long, Index> rows;
  for (const Complex turn : angles_) {
    const double angle = std::abs(std::arg(turn));
    const auto [row, is_new] = rows.try_emplace(std::llround(angle * 1e12), std::ssize(angles));
    if (is_new) angles.push_back(angle);
    polar_rows_.push_back(row->second);
  }
  polar_table_.emplace(top, angles, kernels);
}

double FarFieldSampler::sample_bytes() const { return result_bytes(problem_.config, problem_.plan).far_field; }

Index FarFieldSampler::width(Index orientations) const {
  constexpr Index lights_in_one_pass = 32;
  const auto workers = Index(problem_.context.job.total(problem_.context.threads.count()));
  if (t_matrix_ != nullptr) return std::clamp<Index>(orientations / workers, 1, lights_in_one_pass);
  if (problem_.plan.polarizability.depends_on_direction()) return 1;
  return width_for_waves(problem_, 2 * orientations, 1);
}

/// One orientation, and the scattering planes in which it is seen.
struct FarFieldSampler::View {
  Frame frame;
  std::vector<GreatCircles::Circle> circles = {};
  std::vector<Vec3> normals = {};
  Values weights = {};  // of the planes
  GreatCircles::Samples samples = {};
  /// By polarization: in the samples' directions, which end with the sphere's nodes, backwards and forwards.
  std::array<std::vector<CVec3>, 2> fields = {};
  BeamSeries series = {};
  FarFieldSample result = {};
};

FarFieldSampler::View FarFieldSampler::view(const Orientation& solved_at, const AngleRule& turns) const {
  const Plan& plan = problem_.plan;
  View view{in_particle_frame(plan.laboratory, solved_at)};
  if (quadrature_) {
    if (t_matrix_ == nullptr) view.samples.directions = quadrature_->directions(view.frame);
    view.samples.directions.insert(view.samples.directions.end(), {-view.frame.direction, view.frame.direction});
    return view;
  }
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
  return view;
}

void FarFieldSampler::solve(std::span<View> views, Index width) const {
  if (t_matrix_ != nullptr) {
    std::vector<Frame> frames(views.size());
    std::ranges::transform(views, frames.begin(), &View::frame);
    const auto scattered = t_matrix_->scatter(frames);
    std::optional<HarmonicTilt> tilt;
    for (auto next = scattered.begin(); View& view : views) {
      const auto& waves = *next++;
      for (const Index i : {0, 1}) view.result.by_polarization.at(i).sections = waves.at(i).sections;
      view.fields = t_matrix_->far_fields(waves, view.samples.directions);
      if (quadrature_)
        view.series = beam_series(t_matrix_->degree(), view.frame, waves[0].coefficients, waves[1].coefficients, tilt);
    }
    return;
  }
  const auto make = [&](Index i) {
    return std::make_unique<Solution>(problem_, views[i / 2].frame, Polarization(i % 2));
  };
  const auto take = [&](Index i, const Solution& solved, const SolveReport& report) {
    View& view = views[i / 2];
    view.result.solves.absorb(report);
    view.result.by_polarization.at(i % 2).sections = cross_sections_of(solved);
    view.fields.at(i % 2) = problem_.far_field.amplitudes(solved.dipoles(), view.samples.directions);
  };
  solve_batch(problem_, {2 * std::ssize(views), make, take}, width);
}

void FarFieldSampler::add_integrals(View& view) const {
  const double area = square(problem_.particle.scale.side / problem_.far_field.k);
  const Frame& frame = view.frame;
  for (const std::size_t polarization : {0, 1}) {
    const std::vector<CVec3>& field = view.fields.at(polarization);
    const std::size_t first = field.size() - 2 - sphere_.weights.size();
    ScatteringIntegrals& integrals = view.result.by_polarization.at(polarization).integrals;
    Vec3 moment;
    for (std::size_t i = 0; i < sphere_.weights.size(); ++i) {
      const double share = area * sphere_.weights[i] * norm2(field[first + i]);
      integrals.scattering += share;
      moment = moment + share * sphere_.directions[i];
    }
    integrals.moment = {dot(moment, frame.e_x), dot(moment, frame.e_y), dot(moment, frame.direction)};
  }
}

void FarFieldSampler::add_backscatter(View& view, bool mixed) const {
  const double area = 4 * pi * square(problem_.particle.scale.side / problem_.far_field.k);
  const Frame& frame = view.frame;
  const auto& [f_y, f_x] = view.fields;
  const std::size_t backward = f_y.size() - 2;
  const Complex xx = dot(f_x[backward], frame.e_x), yy = dot(f_y[backward], frame.e_y);
  const Complex xy = dot(f_x[backward], frame.e_y), yx = dot(f_y[backward], frame.e_x);
  // The optical theorem takes the forward amplitudes relative to the incident wave, whose phase is zero at its centre.
  const Complex phase = t_matrix_ != nullptr ? 1 : cis(problem_.far_field.k * dot(frame.direction, frame.centre));
  const Complex forward_yx = phase * dot(f_y.back(), frame.e_x), forward_xy = phase * dot(f_x.back(), frame.e_y);
  auto& [y, x] = view.result.by_polarization;
  y.backward = {area * std::norm(yy), area * std::norm(yx), -2 * area * forward_yx.imag()};
  x.backward = {area * std::norm(xx), area * std::norm(xy), 2 * area * forward_xy.imag()};
  if (!mixed) return;
  // The means over the direction of a linear polarization.
  const double shared = (std::norm(xx - yy) + std::norm(xy + yx)) / 2;
  y.backward.copolarized = area / 4 * (std::norm(xx + yy) + shared);
  y.backward.crosspolarized = area / 4 * (std::norm(xy - yx) + shared);
}

void FarFieldSampler::add_mueller(View& view) const {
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
  view.result.mueller = mueller_circle_.interpolate(std::move(means));
}

void FarFieldSampler::add_means_of_series(View& view) const {
  if (t_matrix_ == nullptr) view.series = quadrature_->series(view.frame, view.fields[0], view.fields[1]);
  if (!sphere_.weights.empty()) {
    const double area = square(problem_.particle.scale.side / problem_.far_field.k);
    const auto [whole, moment] = quadrature_->integrals(view.series);
    for (auto& polarized : view.result.by_polarization) polarized.integrals = {area * whole, {0, 0, area * moment}};
  }
  if (!problem_.plan.plane) return;
  // Turning the particle turns the plane the other way.
  const double azimuth = (*problem_.plan.plane == ScatteringPlane::yz ? 90 : 0) - alpha_.min;
  const std::vector<MuellerMatrix> means = polar_table_->mueller(view.series, alpha_.nodes(), azimuth * degree);
  for (const Index row : polar_rows_) view.result.mueller.push_back(means[row]);
  view.result.mueller = mueller_circle_.interpolate(std::move(view.result.mueller));
}

std::vector<Dataset> FarFieldSampler::sample(std::span<const Orientation> orientations, Index width) const {
  // ADDA's names give unpolarized results alone, which do not depend on the turn.
  const bool mixed = light_is_on_axis(problem_) &&
                     (mixes_polarizations(alpha_) || (problem_.config.follows_adda && !alpha_.is_point()));
  const Values weights = mixed ? Values{1} : weights_of(alpha_);
  std::vector<Dataset> samples(orientations.size());
  for (Index node = 0; node < std::ssize(weights); ++node) {
    std::vector<View> views;
    for (Orientation orientation : orientations) {
      orientation.alpha += mixed ? 0 : alpha_.angle(node);
      views.push_back(view(orientation, mixed ? alpha_ : AngleRule{.max = 0}));
    }
    solve(views, width);
    const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
    for (std::size_t i = 0; i < views.size(); ++i) {
      if (quadrature_) {
        add_means_of_series(views[i]);
      } else {
        add_integrals(views[i]);
        add_mueller(views[i]);
      }
      add_backscatter(views[i], mixed);
      if (mixed) mix_polarizations(views[i].result);
      add_weighted(samples[i], weights[node], to_dataset(views[i].result, problem_.config, problem_.plan));
    }
  }
  return samples;
}

}  // namespace aureole
