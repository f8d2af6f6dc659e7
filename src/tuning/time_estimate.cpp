#include "tuning/time_estimate.hpp"

#include "model/periodic_plan.hpp"
#include "tuning/solver_policy.hpp"

namespace aureole {
namespace {

// Iterations for five digits. For dielectrics the scatter about this model is a factor 1.4 over
// `bench/cases/solver.tsv`, which refits it. The phase shift is k |m - 1| times the side of a cube of equal volume.
constexpr double least_iterations = 8;
constexpr double per_squared_phase_shift = 0.75;  // with the preconditioner
constexpr double per_cubed_phase_shift = 0.55;    // without
constexpr double damping_by_absorption = 1.6;
constexpr double per_index_of_smooth_metal = 40, per_index_of_stepped_metal = 100, hardest_metal_index = 8;
constexpr double warm_start_share = 0.7;

// Seconds on the CPU. `bench/features.py --also cpu opencl` refits these and the GPU's.
constexpr double cpu_seconds_per_cell = 1.6e-7;      // of one iteration on one core
constexpr double meeting_seconds_per_thread = 3e-5;  // of one iteration, where threads share a solve
constexpr double thread_scaling_power = 0.88;        // below 1, as they share the memory's bandwidth
constexpr double set_up_in_iterations = 6;
constexpr double mirrored_share = 0.7;  // of an iteration's time, for a field with a mirror plane

// On a GPU, whose own speed is measured.
constexpr double starting_seconds = 0.27, reopening_seconds = 0.005, seconds_per_further_device = 0.1;
constexpr double compiling_seconds = 1.3;
constexpr double gpu_numbers_per_cell = 210;  // complex ones that an iteration would move in its time, at full speed
constexpr double gpu_flops_per_cell = 5000;   // of an iteration
constexpr double checks_in_iterations = 2;    // in double precision, with their share of the set-up
constexpr double launches_per_iteration = 45, launches_per_solve = 150;  // a wait counts as four
constexpr double lane_scaling_power = 0.6;

/// Of one solve.
double iterations(const Config& config, const Plan& plan) {
  const Particle& particle = plan.particle;
  const double across = particle.lattice.k * std::cbrt(particle.filled * particle.lattice.voxel_volume());
  double phase_shift = 0, decay = 0, metal = 0;
  for (std::size_t i = 0; i < particle.indices.size(); ++i) {
    const Complex m = particle.indices[i].x;
    const double share = particle.domain_voxels[i] / double(particle.voxels.total);
    phase_shift += share * across * std::abs(m - 1.0);
    decay += share * across * std::abs(m.imag());
    if (square(m).real() < 0) metal = std::max(metal, std::min(std::abs(m), hardest_metal_index));
  }
  const bool preconditioned = plan.solver.stages.front().preconditioner != Preconditioner::none;
  const double resonances =
      preconditioned ? per_squared_phase_shift * square(phase_shift) : per_cubed_phase_shift * cube(phase_shift);
  const double per_index =
      preconditioned && particle.discretisation.smooth ? per_index_of_smooth_metal : per_index_of_stepped_metal;
  const double for_five_digits =
      least_iterations + resonances / (1 + damping_by_absorption * decay) + per_index * metal;
  const double warm_start = config.sweep_points > 0 ? warm_start_share : 1;
  return std::min(warm_start * for_five_digits * -std::log10(plan.solver.tolerance) / 5,
                  double(plan.solver.max_iterations));
}

Parity parity(const Config& config, const Plan& plan) {
  return config.light.average || plan.cell ? Parity{}
                                           : field_parity(config, plan.particle, plan.frame, Polarization::y);
}

double solves(const Config& config, const Plan& plan) {
  return solve_count(config) * double(plan.polarizations.size());
}

}  // namespace

double solve_count(const Config& config) {
  const auto& average = config.light.average;
  constexpr double usual_modes = 200;
  const double each = average ? double(average->max_orientations()) : config.wanted.t_matrix ? usual_modes : 1;
  return each * double(std::max<Index>(config.sweep_points, 1));
}

double cpu_seconds(const Config& config, const Plan& plan, int threads) {
  const double cores = std::pow(threads, thread_scaling_power);
  const double product = cpu_seconds_per_cell * product_cells(plan) / cores;
  const bool mirrored = parity(config, plan) != Parity{};
  const double meetings = solve_count(config) == 1 ? meeting_seconds_per_thread * (threads - 1) : 0;
  return solves(config, plan) * iterations(config, plan) * (product * (mirrored ? mirrored_share : 1) + meetings) +
         set_up_in_iterations * product;
}

double gpu_seconds(const Config& config, const Plan& plan, const GpuState& state, int threads) {
  const DeviceSpeed& speed = state.speed;
  const double cells = product_cells(plan) * (parity(config, plan).y != 0 ? mirrored_share : 1);
  const auto iteration_in = [&](Precision precision) {
    if (precision == Precision::fp64 && speed.double_flops == 0) return cpu_seconds_per_cell * cells / threads;
    return cells *
           std::max(gpu_numbers_per_cell * double(complex_bytes(precision)) / speed.bytes_per_second,
                    gpu_flops_per_cell / (precision == Precision::fp32 ? speed.single_flops : speed.double_flops));
  };
  const double count = iterations(config, plan), lanes = std::min(solve_count(config), double(threads));
  const double working =
      count * iteration_in(plan.solver.stages.front().precision) + checks_in_iterations * iteration_in(Precision::fp64);
  // The lanes share the launches of their iterations, but not those that begin and end a solve.
  const double launching = speed.launch_seconds *
                           (launches_per_solve + count * launches_per_iteration / std::pow(lanes, lane_scaling_power));
  return (state.started ? reopening_seconds : starting_seconds) + (state.devices - 1) * seconds_per_further_device +
         (state.compiled ? 0 : compiling_seconds) + solves(config, plan) * (working + launching) / state.devices;
}

}  // namespace aureole
