#include "jobs/aligned_particles.hpp"

#include <bit>
#include <ranges>

#include "jobs/far_field_sampler.hpp"
#include "jobs/spinning_particle.hpp"
#include "model/alignment.hpp"
#include "model/spin.hpp"
#include "observables/tilt_rule.hpp"
#include "results/radiation_force.hpp"

namespace aureole {
namespace {

/// A turn about the beam reaches this harmonic in a response: the second of each of two Stokes vectors.
constexpr int response_harmonics = 4, response_turns = 2 * response_harmonics + 1;
using ResponseNumbers = std::array<double, sizeof(AlignedResponse) / sizeof(double)>;

/// The particle as it is seen from each of a rule's rings, and the means of that.
class TiltedViews {
 public:
  TiltedViews(const Problem& problem, const SpinningParticle& particle, const TiltRule& rule)
      : threads_(problem.context.threads), patterns_(particle.patterns()), rule_(rule) {
    CheckpointStore none;  // with no solves left, there is nothing to save
    TaskPool pool(problem.context, none, "rings", {threads_.count()}, [&](const TaskPool::Bundle& keys, int /*lane*/) {
      const auto [response, pattern] = particle.view(rule.rings()[Index(keys.front().first)]);
      const auto numbers = std::bit_cast<ResponseNumbers>(response);
      Dataset view;
      view.set({"response", "", ""}, {Axis::counting("number", std::ssize(numbers))},
               std::vector(std::from_range, numbers));
      view.set({"pattern", "", ""}, {Axis::counting("term", std::ssize(pattern.values))}, pattern.values);
      return std::vector{view};
    });
    std::vector<TaskPool::Key> keys(rule.rings().size());
    for (std::size_t ring = 0; ring < keys.size(); ++ring) keys[ring] = {double(ring), 0};
    pool.complete(TaskPool::bundled(keys, 1), [](auto /*done*/) {});
    ring_patterns_.reserve(keys.size());
    responses_.reserve(keys.size() * response_turns);
    for (const TaskPool::Key& key : keys) {
      const Dataset view = pool.results().at(key);
      ring_patterns_.emplace_back(std::from_range, view.at("pattern").complex_values());
      ResponseNumbers numbers{};
      std::ranges::copy(view.at("response").values, numbers.begin());
      for (int turn = 0; turn < response_turns; ++turn)
        responses_.push_back(std::bit_cast<AlignedResponse>(numbers).turned(2 * pi * turn / response_turns));
    }
  }

  AlignedResponse response(Index elevation) const {
    AlignedResponse mean;
    for (Index i = 0; i < std::ssize(responses_); ++i) {
      const Index ring = i / response_turns;
      double weight = rule_.weight(elevation, ring, 0);
      for (int q = 1; q <= response_harmonics; ++q)
        weight +=
            2 * rule_.weight(elevation, ring, q) * std::cos(2 * pi * double(q * i % response_turns) / response_turns);
      mean.add(weight / response_turns, responses_[i]);
    }
    return mean;
  }

  Dataset phase_matrix(const Axis& elevations, Index steps) const {
    const auto angles = [steps](Index count, double half_turn) {
      std::vector<double> values(count);
      for (Index i = 0; i < count; ++i) values[i] = half_turn * double(i) / double(steps);
      return values;
    };
    const Index zeniths = steps + 1, azimuths = 2 * steps, ring_size = azimuths * 16;
    std::vector<double> values(elevations.size * zeniths * ring_size);
    threads_.for_ranges(elevations.size, 1, [&](Range part) {
      for (Index i = part.begin; i < part.end; ++i) {
        const Matrix mean = pattern(i);
        double* next = &values[i * zeniths * ring_size];
        const double incident = (90 - elevations.values[i]) * degree;
        for (const double zenith : angles(zeniths, pi)) {
          for (const MuellerMatrix& matrix : patterns_.phase_matrices(mean, incident, zenith, angles(azimuths, pi)))
            next = std::ranges::copy(matrix, next).out;
        }
      }
    });
    Dataset results;
    results.set({"phase_matrix", "um^2", "Phase matrix, for each steradian", Rule::additive, Goal::local},
                {elevations, Axis::of("zenith", "degree", angles(zeniths, 180)),
                 Axis::of("azimuth", "degree", angles(azimuths, 180)), Axis::stokes("row"), Axis::stokes("column")},
                std::move(values));
    return results;
  }

 private:
  Matrix pattern(Index elevation) const {
    const Index harmonics = patterns_.harmonics() + 1;
    Matrix mean(harmonics, std::ssize(ring_patterns_.front()) / harmonics);
    for (const auto& [ring, terms] : std::views::enumerate(ring_patterns_)) {
      for (int q = 0; q < harmonics; ++q) {
        const double weight = rule_.weight(elevation, ring, q);
        for (Index i = 0; i < mean.columns; ++i) mean(q, i) += weight * terms[q * mean.columns + i];
      }
    }
    return mean;
  }

  Threads& threads_;
  const ScatteringPatterns& patterns_;
  const TiltRule& rule_;
  std::vector<AlignedResponse> responses_;  // by ring, then equal turns about the beam
  std::vector<std::vector<Complex>> ring_patterns_;
};

/// The arrays that any average has, where Y is h and X is v.
Dataset usual_scalars(const Problem& problem, const AlignedResponse& response, const SolveReport& solves) {
  FarFieldSample sample{.by_polarization = {}, .mueller = {}, .solves = solves};
  Dataset torques;
  for (const auto& [polarization, q] : {std::pair{Polarization::y, -1.0}, {Polarization::x, 1.0}}) {
    const auto row = [q](const MuellerMatrix& matrix, int number) { return for_linear_light(matrix, number, q); };
    const double scattering = row(response.powers, AlignedResponse::scattered);
    sample.by_polarization.at(std::size_t(polarization)) = {
        {row(response.extinction, 0), row(response.powers, AlignedResponse::absorbed), scattering},
        {scattering, {row(response.recoil, 0), row(response.recoil, 1), row(response.recoil, 2)}},
        {radar_cross_section(response.backscatter, q, q), radar_cross_section(response.backscatter, q, -q),
         -2 * response.extinction[3]}};  // X + iY has V = -I
    if (problem.config.wanted.torque) {
      torques.merge(torque_dataset({row(response.torque, 0), row(response.torque, 1), row(response.torque, 2)}),
                    ending_of(polarization));
    }
  }
  Dataset results = to_dataset(sample, problem.config, problem.plan);
  results.merge(std::move(torques));
  return results;
}

}  // namespace

Dataset run_aligned_particles(Problem& problem, Observer& observer, CheckpointStore& checkpoints) {
  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  const Config& config = problem.config;
  const auto [axis, tilt, centre] = spin_of(config, problem.particle, problem.context.ranks);
  observer.changed_course(
      fmt::format("the particle spins about its axis ({:.3f},{:.3f},{:.3f}), at a tilt of {:g} degrees", axis.x, axis.y,
                  axis.z, tilt));

  const WaveBasis basis(problem);
  observer.changed_course(
      fmt::format("solving for {} spherical waves, up to degree {}", basis.waves().count(), basis.waves().degree()));
  const auto reciprocal =
      TMatrix::fits(problem, basis) ? ReciprocalWaves::if_possible(problem, basis, true) : std::nullopt;
  const bool by_direction = reciprocal || TMatrix::can_absorb_by_direction(problem, basis);
  const TMatrix t_matrix = reciprocal ? TMatrix(problem, basis, reciprocal->solve(observer, checkpoints))
                                      : TMatrix(problem, basis, by_direction, observer, checkpoints);

  const SpinningParticle particle(problem, t_matrix, by_direction, axis, centre);
  const Axis elevations = Axis::of("elevation", "degree", elevations_of(config.wanted));
  std::vector<double> zeniths = elevations.values;
  for (double& angle : zeniths) angle = (90 - angle) * degree;
  const double spread = config.light.average.value().alignment.value().spread;
  const TiltRule rule(tilt * degree, spread * degree, zeniths, particle.degree(), particle.patterns().harmonics());
  const TiltedViews views(problem, particle, rule);
  std::vector<AlignedResponse> responses(elevations.size);
  for (Index i = 0; i < elevations.size; ++i) {
    responses[i] = views.response(i);
    if (!config.particle.has_gain()) responses[i].bound_absorption();
  }

  const Observables observables(config);
  Dataset results = observables.describe(problem);
  results.merge(usual_scalars(problem, responses.front(), t_matrix.solves()));
  results.merge(to_dataset(responses, elevations, config.wanted));
  if (config.wanted.mueller) results.merge(views.phase_matrix(elevations, phase_matrix_steps(config.wanted)));
  if (config.wanted.t_matrix) results.merge(t_matrix.to_dataset());
  observables.derive(results);
  return results;
}

}  // namespace aureole
