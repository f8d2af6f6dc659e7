#include "system/energy_balance.hpp"

#include "system/electron.hpp"

namespace aureole {

double area_per_work(const Problem& problem) {
  return problem.particle.unit_area() * (4 * pi * problem.particle.lattice.k / incident_flux(problem));
}

double rate_per_work(const Problem& problem) { return 1.5 * cube(problem.particle.lattice.k); }

double forward_voxel_factor(const Solution& solved) {
  const FarField& far_field = solved.problem.far_field;
  return far_field.voxel_factor(to_complex(far_field.k * solved.frame.direction)).real();
}

VoxelPolarizability::Function loss_weight(const Problem& problem) {
  const bool finite_voxels = problem.config.formulation.scattering == ScatteringFormula::finite_voxel;
  return [finite_voxels, radiated = radiated_share(problem)](Complex alpha, Complex volume_chi) {
    if (alpha == 0.0) return 0.0;
    const double loss = finite_voxels ? -(1.0 / volume_chi).imag() : -(1.0 / alpha).imag() - radiated;
    return std::abs(loss) < 1e-13 * radiated ? 0 : loss;  // the rounding of a clear material's two terms
  };
}

EnergyBalance energy_balance(const Solution& solved) {
  Problem& problem = solved.problem;
  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  const Vector& dipoles = solved.dipoles();
  const Vector incident = solved.light->field();
  const auto sums = problem.space.run(Pass().dotc(incident, dipoles).dotu(incident, dipoles));
  const double lost = solved.dissipation();
  EnergyBalance balance{};
  balance.extinction = area_per_work(problem) * sums[0].imag() * forward_voxel_factor(solved);
  balance.absorption = area_per_work(problem) * lost;
  for (const double loss : bulk_losses(problem, solved.frame)) {
    balance.extinction += loss;
    balance.absorption += loss;
  }
  if (!std::isfinite(balance.extinction + balance.absorption)) throw Error("the cross sections are not finite");
  if (const std::optional<Emitter> emitter = solved.light->emitter()) {
    const double per_free_power = rate_per_work(problem),
                 surface = 1 + per_free_power * emitter->self_reflection.imag();
    balance.decay = {surface + per_free_power * sums[1].imag(), per_free_power * lost,
                     problem.background->is_uniform() ? std::nullopt : std::optional(surface)};
  }
  return balance;
}

double weakest_share(const Solution& solved) {
  Problem& problem = solved.problem;
  const Vector incident = solved.light->field();
  const Vector& dipoles = solved.dipoles();
  const auto sums = problem.space.run(Pass().dotc(incident, dipoles).dotc(incident, incident).dotc(dipoles, dipoles));
  const double extinction = std::abs(sums[0].imag()) / std::sqrt(sums[1].real()) / std::sqrt(sums[2].real());
  if (!solved.light->emitter()) return extinction;
  const auto rates = energy_balance(solved).decay.value();
  constexpr double sensitivity = 10;  // of absorption to the residual, beside that of extinction
  return std::min(extinction, std::abs(1 - rates.nonradiative / rates.total) / sensitivity);
}

}  // namespace aureole
