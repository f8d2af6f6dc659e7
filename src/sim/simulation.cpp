#include "sim/simulation.hpp"

#include "core/memory.hpp"
#include "shapes/field_file.hpp"
#include "sim/fixed_orientation.hpp"
#include "sim/orientation_average.hpp"

namespace aureole {

Simulation::Simulation(Config config, Communicator& ranks, PhaseTimer& timer)
    : config_(std::move(config)),
      warnings_(validate(config_)),
      grid_(choose_grid(config_)),
      threads_(choose_threads(config_, grid_, ranks)),
      context_{ranks, threads_, timer, config_.hardware.ranks_may_share_memory} {
  // A device holds the large arrays, and a prognosis none; both still make the particle, which bounds the box.
  const bool on_host = config_.hardware.backend != BackendKind::opencl && !config_.prognosis;
  require_memory(least_memory(config_, grid_) / ranks.size() / (on_host ? 1 : 100), "at least");
  plan_ = make_plan(config_, make_particle(config_, grid_, context_));
  plan_.solver = choose_solver(config_, plan_);
  plan_.warnings.insert(plan_.warnings.begin(), warnings_.begin(), warnings_.end());
  const Voxels& voxels = plan_.particle.voxels;
  memory_ = estimate_memory(config_, plan_, layer_counts(voxels.box.z, voxels.runs, ranks), planned_ranks(),
                            threads_.count());
  if (config_.prognosis) return;
  for (const std::string& path : config_.light.beam.files) given_beams_.push_back(read_field_file(path, voxels));
  for (const std::string& path : config_.solver.initial_files) given_fields_.push_back(read_field_file(path, voxels));
  hardware_ = choose_hardware(config_, plan_, memory_, context_);
  require_memory(hardware_.accelerators ? memory_.host : memory_.total(), "about");
}

void Simulation::require_memory(double bytes, std::string_view bound) const {
  const MemoryLimit limit = memory_limit(context_.ranks.node_size());
  if (bytes <= limit.bytes) return;
  const Int3& box = grid_.box;
  throw Error("the {}x{}x{} grid needs {} {:.0f} MB of memory{}, but {} allows {:.0f} MB", box.x, box.y, box.z, bound,
              bytes / megabyte, context_.ranks.size() > 1 ? " on each rank" : "", limit.source, limit.bytes / megabyte);
}

Result Simulation::run(Observer& observer) {
  const auto backend = hardware_.make_backend(config_.hardware, context_, plan_.particle.voxels);
  const std::unique_ptr<PhaseTimer, decltype([](PhaseTimer* timer) { timer->synchronise_with({}); })> unhook(
      &context_.timer);
  if (config_.hardware.synchronise_phases) {
    context_.timer.synchronise_with([&] {
      backend->finish();
      const PhaseTimer::Scope scope(context_.timer, Phase::waiting);
      context_.ranks.barrier();
    });
  }
  Problem problem(config_, plan_, context_, *backend);
  problem.given_beams = std::move(given_beams_);
  problem.given_fields = std::move(given_fields_);
  Result result =
      config_.light.average ? run_orientation_average(problem, observer) : run_fixed_orientation(problem, observer);
  if (!result.solves.converged) {
    result.warnings.push_back(
        fmt::format("the solver did not converge: the residual is {:.3g}, above {:g}, after {} iterations{}",
                    result.solves.residual, plan_.solver.tolerance, result.solves.iterations,
                    result.solves.iterations >= plan_.solver.most_iterations ? " (see -maxiter)" : ""));
  }
  return result;
}

}  // namespace aureole
