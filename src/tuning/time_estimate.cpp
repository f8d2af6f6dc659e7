#include "tuning/time_estimate.hpp"

#include "tuning/solver_policy.hpp"

namespace aureole {
namespace {

/// Of one solve on the CPU. For dielectrics the scatter about this is a factor 1.4, over the problems in bench/cases.
double iterations(const Config& config, const Plan& plan) {
  const Particle& particle = plan.particle;
  const double across = particle.lattice.k * std::cbrt(particle.filled * particle.lattice.voxel_volume());
  double phase_shift = 0, decay = 0, metal = 0;
  for (std::size_t i = 0; i < particle.indices.size(); ++i) {
    const Complex m = particle.indices[i].x;
    const double share = particle.domain_voxels[i] / double(particle.voxels.total);
    phase_shift += share * across * std::abs(m - 1.0);
    decay += share * across * std::abs(m.imag());
    if (square(m).real() < 0) metal = std::max(metal, std::min(std::abs(m), 8.0));
  }
  const bool preconditioned = plan.solver.stages.front().preconditioner != Preconditioner::none;
  const double resonances = (preconditioned ? 0.75 : 0.55 * phase_shift) * square(phase_shift) / (1 + 1.6 * decay);
  const double for_five_digits = 8 + resonances + metal * (preconditioned && particle.discretisation.smooth ? 40 : 100);
  const double warm_start = config.sweep ? 0.7 : 1;
  return std::min(warm_start * for_five_digits * -std::log10(plan.solver.tolerance) / 5,
                  double(plan.solver.max_iterations));
}

Parity parity(const Config& config, const Plan& plan) {
  return config.light.average ? Parity{} : field_parity(config, plan.particle, plan.frame, Polarization::y);
}

double solves(const Config& config, const Plan& plan) {
  return solve_count(config) * double(plan.polarizations.size());
}

}  // namespace

double solve_count(const Config& config) {
  const auto& average = config.light.average;
  constexpr double usual_modes = 200;
  const auto points = [](const std::vector<double>& list) { return std::max(1.0, double(list.size())); };
  if (config.sweep)
    return points(config.sweep->optics.wavelengths) * points(config.sweep->optics.sizes) * solve_count(*config.sweep);
  return average ? double(average->max_orientations()) : config.wanted.t_matrix ? usual_modes : 1;
}

double cpu_seconds(const Config& config, const Plan& plan, int threads) {
  constexpr double per_cell = 1.6e-7, per_thread = 3e-5, set_up_in_products = 6;
  const double cores = std::pow(threads, 0.88);  // they share the memory's bandwidth
  const double product = per_cell * cell_count(plan.particle.grid.box) / cores;
  const bool mirrored = parity(config, plan) != Parity{};
  const double meetings = solve_count(config) == 1 ? per_thread * (threads - 1) : 0;  // threads that share a solve
  return solves(config, plan) * iterations(config, plan) * (product * (mirrored ? 0.7 : 1) + meetings) +
         set_up_in_products * product;
}

double gpu_seconds(const Config& config, const Plan& plan, GpuState state) {
  constexpr double starting = 0.31, compiling = 4, per_solve = 3e-3, per_iteration = 2.5e-4, per_cell = 7e-10;
  const double product = per_cell * cell_count(plan.particle.grid.box) * (parity(config, plan).y != 0 ? 0.7 : 1);
  const double unfolded = plan.solver.stages.front().folds ? 1.25 : 1;  // a GPU does not fold
  return (state.started ? 0.02 : starting) + (state.compiled ? 0 : compiling) +
         solves(config, plan) * (per_solve + unfolded * iterations(config, plan) * (per_iteration + product));
}

}  // namespace aureole
