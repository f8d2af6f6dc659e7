#include "results/adjoint.hpp"

#include "results/scattering_integrals.hpp"
#include "system/energy_balance.hpp"

namespace aureole {

Adjoint::Adjoint(const Solution& solution, std::span<const Solution* const> solutions, const Dataset& results,
                 const ResultWeights& weights, const Problem& canvas)
    : solution(solution),
      problem(solution.problem),
      solutions(solutions),
      canvas(canvas),
      results_(results),
      weights_(weights) {}

std::vector<double> Adjoint::weights(const std::string& stem) {
  std::vector<double> sum;
  const auto add = [&](const std::string& name, double share) {
    const auto found = weights_.find(name);
    if (found == weights_.end()) return;
    taken.insert(name);
    sum.resize(found->second.size());
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += share * found->second[i];
  };
  add(stem + ending_of(solution.polarization), 1);
  if (solution.polarization != Polarization::given) add(stem, 0.5);
  return sum;
}

double Adjoint::weight(const std::string& stem) {
  const std::vector<double> all = weights(stem);
  return all.empty() ? 0 : all.front();
}

std::span<const double> Adjoint::joint_weights(const std::string& name) {
  const auto found = weights_.find(name);
  if (found == weights_.end() || solution.polarization == Polarization::given) return {};
  taken.insert(name);
  took_joint = true;
  return found->second;
}

std::span<const Complex> Adjoint::measured(const std::string& stem) const {
  return results_.at(stem + ending_of(solution.polarization)).complex_values();
}

void Adjoint::add_extinction(double weight) {
  conjugate_incident += Complex{0, -weight * area_per_work(problem) * forward_voxel_factor(solution)};
}

void Adjoint::add_absorption(double weight) { dissipation += weight * area_per_work(problem); }

void Adjoint::add_amplitudes(std::span<const Vec3> directions, std::span<const CVec3> factors) {
  waves.append_range(problem.far_field.transposed(directions, factors));
}

void Adjoint::add_intensities(std::span<const Vec3> directions, std::span<const CVec3> amplitudes,
                              std::span<const double> weights) {
  std::vector<CVec3> factors(directions.size(), CVec3{1, 0, 0});
  const std::vector<double> per_square = scattered_intensities(problem, directions, factors);
  for (std::size_t i = 0; i < factors.size(); ++i) factors[i] = 2 * weights[i] * per_square[i] * conj(amplitudes[i]);
  add_amplitudes(directions, factors);
}

}  // namespace aureole
