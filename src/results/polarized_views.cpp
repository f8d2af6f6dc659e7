#include "results/polarized_views.hpp"

#include "observables/great_circles.hpp"
#include "results/combine.hpp"
#include "results/cross_sections.hpp"
#include "system/energy_balance.hpp"

namespace aureole {
namespace {

constexpr std::size_t forward_sum = 0, backward_sum = 1, first_sphere_sum = 2;

Vec3 real_part_of(const CVec3& v) { return {v.x.real(), v.y.real(), v.z.real()}; }
CVec3 transverse_part(const CVec3& v, const Vec3& n) { return v - dot(v, n) * n; }

}  // namespace

/// In lattice units, and in the particle's frame.
struct PolarizedViews::Powers {
  double extinction, absorption, scattering = 0, phase_lag, backscatter, second_moment = 0;
  Vec3 first_moment = {}, incident_torque = {}, scattered_torque = {};
};

PolarizedViews::PolarizedViews(Problem& problem, const Incidence& incidence)
    : problem_(problem), asked_(*problem.config.wanted.polarimetry), k_(problem.particle.lattice.k) {
  for (const Incidence::Turn& turn : incidence.turns) {
    frames_.push_back(in_particle_frame(problem.plan.laboratory, {turn.alpha, incidence.beta, incidence.gamma}));
    detectors_.push_back(asked_.detectors(frames_.back(), k_));
  }
  if (!problem.config.particle.periods) {
    // What the field's degree leaves out enters a power squared. cos^2, or a torque, adds two degrees.
    const double digits = std::clamp(2 - std::log10(problem.config.solver.tolerance), 7.0, 14.0);
    sphere_ = sphere_rule(2 * problem.far_field.degree(digits / 2) + 2);
  }
  const auto look_along = [&](const Vec3& direction) { wavevectors_.push_back(to_complex(-k_ * direction)); };
  look_along(frames_.front().direction);
  look_along(-frames_.front().direction);
  std::ranges::for_each(sphere_.directions, look_along);
  for (const std::vector<Detector>& of_turn : detectors_)
    std::ranges::for_each(of_turn, look_along, &Detector::direction);
}

void PolarizedViews::add(const CVec3& polarization, Vector dipoles, const ScaledSystem& system, Index iterations) {
  const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
  Space& space = problem_.space;
  const Sampling& sampling = problem_.far_field.sampling;
  Sums sums{fourier_sums(sampling, dipoles, wavevectors_), {}};
  if (const auto& pivot = asked_.pivot) {
    const std::vector<Complex> p = space.read(dipoles);
    for (int axis = 0; axis < 3; ++axis) {
      const Vector weighted = problem_.sample(
          [&](Index i, const Vec3& r) { return (r - *pivot)[axis] * CVec3{p[3 * i], p[3 * i + 1], p[3 * i + 2]}; });
      sums.weighted.at(axis) =
          fourier_sums(sampling, weighted, std::span(wavevectors_).first(first_sphere_sum + sphere_.weights.size()));
    }
  }
  std::vector<Sym3> inverses;
  if (asked_.keeps_dipoles)
    inverses = system.response.blocks([](Complex alpha, Complex) { return alpha == 0.0 ? 0 : 1.0 / alpha; });
  Vector losses = system.weighted(space.clone(dipoles),
                                  system.response.losses(loss_weight(problem_), {}, &problem_.context.threads));
  solved_.emplace_back(polarization, std::move(dipoles), std::move(losses), std::move(sums), std::move(inverses),
                       iterations);
  const std::size_t last = solved_.size() - 1;
  for (std::size_t l = 0; l <= last; ++l) {
    losses_.at(l).at(last) = space.dotc(solved_[l].dipoles, solved_[last].losses);
    losses_.at(last).at(l) = std::conj(losses_.at(l).at(last));
  }
}

std::vector<Complex> PolarizedViews::shares_of(const CVec3& polarization) const {
  std::vector<Complex> shares;
  shares.reserve(solved_.size());
  for (const Solved& solved : solved_) shares.push_back(dot(conjugated(solved.polarization), polarization));
  return shares;
}

/// With S the plain sum and T_a the weighted ones, the scattered field is k^2 S_perp exp(ikr)/r. It carries off the
/// angular momentum k^4 Re[-k n x (conj(S_perp) . T) - i conj(S_perp) x S] in a unit of solid angle, on the scale on
/// which the power is k^4 |S_perp|^2. Compare Draine & Weingartner, Astrophys. J. 470, 551 (1996).
PolarizedViews::Powers PolarizedViews::powers_of(const CVec3& polarization) const {
  const std::vector<Complex> shares = shares_of(polarization);
  const auto mixed = [&](auto part) {
    CVec3 sum;
    for (std::size_t l = 0; l < shares.size(); ++l) sum = sum + shares[l] * part(solved_[l].sums);
    return sum;
  };
  const auto plain = [&](std::size_t i) { return mixed([&](const Sums& sums) { return sums.plain[i]; }); };
  const auto lever = [&](const CVec3& field, std::size_t i) {
    CVec3 arm;
    for (int axis = 0; axis < 3; ++axis)
      arm[axis] = dot(conjugated(field), mixed([&](const Sums& sums) { return sums.weighted[axis][i]; }));
    return arm;
  };
  const Vec3& beam = frames_.front().direction;
  const double k4 = square(k_ * k_);

  Complex lost;
  for (std::size_t l = 0; l < shares.size(); ++l) {
    for (std::size_t m = 0; m < shares.size(); ++m) lost += std::conj(shares[l]) * losses_.at(l).at(m) * shares[m];
  }
  const Complex forward = dot(conjugated(polarization), plain(forward_sum));
  Powers powers{.extinction = 4 * pi * k_ * forward.imag(),
                .absorption = 4 * pi * k_ * lost.real(),
                .phase_lag = 2 * pi * k_ * forward.real(),
                .backscatter = k4 * norm2(transverse_part(plain(backward_sum), beam))};
  if (asked_.pivot) {
    const CVec3 orbital = Complex{0, k_} * cross(conjugated(lever(polarization, forward_sum)), beam);
    powers.incident_torque = 4 * pi * k_ * real_part_of(cross(conjugated(plain(forward_sum)), polarization) + orbital);
  }
  for (std::size_t node = 0; node < sphere_.weights.size(); ++node) {
    const Vec3& n = sphere_.directions[node];
    const CVec3 sum = plain(first_sphere_sum + node), field = transverse_part(sum, n);
    const double weight = k4 * sphere_.weights[node], power = weight * norm2(field);
    powers.scattering += power;
    powers.first_moment = powers.first_moment + power * n;
    powers.second_moment += power * square(dot(n, beam));
    if (!asked_.pivot) continue;
    const CVec3 recoil =
        k_ * cross(n, lever(field, first_sphere_sum + node)) + imaginary_unit * cross(conjugated(field), sum);
    powers.scattered_torque = powers.scattered_torque + weight * real_part_of(recoil);
  }

  const double difference = powers.extinction - powers.absorption;
  if (sphere_.weights.empty()) {
    powers.scattering = difference;
    powers.backscatter = 0;
  } else if (difference_gives_scattering(powers.extinction, powers.absorption) && powers.scattering > 0) {
    powers.first_moment = difference / powers.scattering * powers.first_moment;
    powers.second_moment *= difference / powers.scattering;
    powers.scattering = difference;
  }
  if (!std::isfinite(powers.extinction + powers.absorption)) throw Error("the cross sections are not finite");
  return powers;
}

void PolarizedViews::add_powers(Index turn, Dataset& results) const {
  const std::array<CVec3, 2> states = polarization_states(asked_.jones, frames_[turn]);
  const Vec3 &beam = frames_[turn].direction, second = real_polarization(states.front());
  const std::array basis{beam, second, cross(beam, second)};
  const double area = square(problem_.particle.scale.side);
  const Axis polarizations = Axis::counting("polarization", asked_.polarizations);
  std::vector<Powers> powers;
  std::vector<double> iterations;
  for (int i = 0; i < asked_.polarizations; ++i) {
    powers.push_back(powers_of(states.at(i)));
    iterations.push_back(double(solved_[i].iterations));
  }
  const auto add_scalar = [&](const char* name, const char* meaning, double Powers::* member) {
    std::vector<double> values;
    values.reserve(powers.size());
    for (const Powers& each : powers) values.push_back(area * each.*member);
    results.set({name, "um^2", meaning}, {polarizations}, std::move(values));
  };
  const auto add_vector = [&](const char* name, const char* meaning, Vec3 Powers::* member) {
    std::vector<double> values;
    for (const Powers& each : powers) {
      for (const Vec3& axis : basis) values.push_back(area * dot(each.*member, axis));
    }
    results.set({name, "um^2", meaning}, {polarizations, Axis::components()}, std::move(values));
  };
  add_scalar("Cext", "Extinction cross section", &Powers::extinction);
  add_scalar("Cabs", "Absorption cross section", &Powers::absorption);
  add_scalar("Csca", "Scattering cross section", &Powers::scattering);
  add_scalar("Cpha", "Phase-lag cross section", &Powers::phase_lag);
  add_scalar("dCbk", "Backscatter in a unit of solid angle", &Powers::backscatter);
  add_scalar("Csca.cos2", "Csca times the mean squared cosine", &Powers::second_moment);
  add_vector("Csca.g", "Csca times the asymmetry vector", &Powers::first_moment);
  add_vector("Ctrq_incident", "8 pi k times the torque of the incident field", &Powers::incident_torque);
  add_vector("Ctrq_scattered", "8 pi k times the torque of the scattered field", &Powers::scattered_torque);
  results.set({"most_iterations", "1", "Iterations of the longest solve", Rule::worst}, {polarizations},
              std::move(iterations));
}

void PolarizedViews::add_detectors(Index turn, Dataset& results) const {
  const Frame& frame = frames_[turn];
  const std::vector<Detector>& detectors = detectors_[turn];
  const std::array<CVec3, 2> states = polarization_states(asked_.jones, frame);
  std::size_t at = first_sphere_sum + sphere_.weights.size() + turn * detectors.size();
  std::vector<Complex> amplitudes;
  std::vector<double> powers;
  for (const auto& [direction, across, incident_across, gain, is_in_beam] : detectors) {
    // One cell's field is this times exp(ikr)/(kr), where r and the incident phase count from the origin.
    const auto field = [&, factor = cube(k_) * cis(k_ * dot(direction - frame.direction, asked_.origin))](CVec3 e) {
      CVec3 sum;
      for (const Solved& solved : solved_) sum = sum + dot(conjugated(solved.polarization), e) * solved.sums.plain[at];
      return factor * sum;
    };
    const Vec3 along = cross(direction, across);
    for (int i = 0; i < asked_.polarizations; ++i) {
      const CVec3 scattered = gain * field(states.at(i));
      amplitudes.insert(amplitudes.end(), {dot(scattered, along), dot(scattered, across)});
    }
    if (asked_.polarizations == 2) {
      const auto total = [&](const Vec3& e) {
        return gain * field(to_complex(e)) + to_complex(is_in_beam ? e : Vec3{});
      };
      const CVec3 to_across = total(incident_across), to_along = total(cross(frame.direction, incident_across));
      powers.append_range(
          mueller_matrix({dot(to_across, across), dot(to_along, along), dot(to_across, along), dot(to_along, across)}));
    } else {
      const Complex parallel = dot(field(states.front()), along), perpendicular = dot(field(states.front()), across);
      const Complex product = std::conj(parallel) * perpendicular;
      powers.insert(powers.end(), {std::norm(parallel), std::norm(perpendicular), product.real(), product.imag()});
    }
    ++at;
  }
  const Axis each = Axis::counting("detector", std::ssize(detectors));
  results.set({"amplitude", "1", "Parallel and perpendicular scattered field", Rule::amplitude},
              {each, results.axis("polarization"), Axis::counting("analyser", 2)}, amplitudes);
  if (asked_.polarizations == 2) {
    results.set({"mueller", "1", "Mueller matrix, by rows"}, {each, Axis::counting("element", 16)}, std::move(powers));
  } else {
    results.set({"coherency", "1", "Of one cell: the analysers' powers, and the parts of conj(parallel) perpendicular"},
                {each, Axis::counting("element", 4)}, std::move(powers));
  }
}

void PolarizedViews::add_dipoles(Index turn, Dataset& results) const {
  const Index voxels = problem_.particle.voxels.count, count = asked_.polarizations;
  const std::array<CVec3, 2> states = polarization_states(asked_.jones, frames_[turn]);
  const Complex phase = cis(-k_ * dot(frames_[turn].direction, asked_.origin));
  std::vector<Complex> dipoles(3 * count * voxels), inverses;
  for (Index i = 0; i < count; ++i) {
    const std::vector<Complex> shares = shares_of(states.at(i));
    for (std::size_t l = 0; l < shares.size(); ++l) {
      const std::vector<Complex> part = problem_.space.read(solved_[l].dipoles);
      for (Index j = 0; j < 3 * voxels; ++j) dipoles[(j / 3 * count + i) * 3 + j % 3] += phase * shares[l] * part[j];
    }
    for (const Sym3& inverse : solved_[i].inverse_polarizabilities) inverses.append_range(std::span(inverse).first(3));
  }
  const Axis polarizations = results.axis("polarization");
  const Axis materials = Axis::counting("material", std::ssize(solved_.front().inverse_polarizabilities));
  results.set({"dipole", "1", "Dipole moment over the voxel's volume", Rule::amplitude},
              {Axis::voxels(voxels), polarizations, Axis::components()}, dipoles);
  results.set({"inverse_polarizability", "1", "Its diagonal, times the voxel's volume", Rule::amplitude},
              {polarizations, materials, Axis::components()}, inverses);
  gather_voxels(results, problem_.context.ranks);
}

Dataset PolarizedViews::measure(Index turn) const {
  const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
  Dataset results;
  add_powers(turn, results);
  add_detectors(turn, results);
  if (asked_.keeps_dipoles) add_dipoles(turn, results);
  return results;
}

}  // namespace aureole
