#include "jobs/simulation.hpp"

#include "core/memory.hpp"
#include "jobs/fixed_orientation.hpp"
#include "jobs/orientation_average.hpp"
#include "jobs/refinement.hpp"
#include "jobs/sweep.hpp"
#include "model/dispersion.hpp"
#include "results/warnings.hpp"
#include "shapes/field_file.hpp"

namespace aureole {
namespace {

std::shared_ptr<Threads> team_of(int count, Session& session) {
  if (!session.threads || session.threads->count() != count) session.threads = std::make_shared<Threads>(count);
  return session.threads;
}

}  // namespace

Simulation::Simulation(Config config, Session& session, const Particle* alike)
    : session_(session),
      config_(resolve_optics(std::move(config))),
      warnings_(validate(config_)),
      grid_(choose_grid(config_)),
      group_(choose_group(config_, grid_, session.ranks)),
      threads_(team_of(choose_threads(config_, grid_, session.ranks), session)),
      context_{*group_, *threads_, session.timer, config_.hardware.ranks_may_share_memory, session.ranks} {
  // A device holds the large arrays, and a prognosis none; both still make the particle, which bounds the box.
  const bool on_host = config_.hardware.backend != BackendKind::opencl && !config_.prognosis;
  require_memory(least_memory(config_, grid_) / group_->size() / (on_host ? 1 : 100), "at least");
  plan_ = make_plan(config_, make_particle(config_, grid_, context_, alike));
  plan_.solver = choose_solver(config_, plan_);
  plan_.warnings = warnings_;
  std::ranges::move(warnings_before(config_, plan_), std::back_inserter(plan_.warnings));
  // Small boxes gain more from a thread for each orientation than from sharing each product.
  constexpr double small_box = 80 * 80 * 80;
  if (config_.has_many_solves() && planned_ranks() == 1 && cell_count(grid_.box) <= small_box &&
      !config_.solver.save_memory)
    plan_.concurrent_solves = threads_->count();
  const Voxels& voxels = plan_.particle.voxels;
  memory_ = estimate_memory(config_, plan_, layer_counts(voxels.box.z, voxels.runs, *group_), planned_ranks(),
                            threads_->count());
  if (config_.prognosis) return;
  for (const std::string& path : config_.light.beam.files) given_beams_.push_back(read_field_file(path, voxels));
  for (const std::string& path : config_.solver.initial_files) given_fields_.push_back(read_field_file(path, voxels));
  hardware_ = choose_hardware(config_, plan_, memory_, context_, session.accelerators);
  require_memory(hardware_.accelerators ? memory_.host : memory_.total(), "about");
}

double Simulation::spare_bytes() const {
  std::vector<double> spare(context_.job.size());
  double& own = spare[context_.job.rank()];
  own = memory_limit(context_.job.node().size).bytes - (hardware_.accelerators ? memory_.host : memory_.total());
  if (hardware_.accelerators) {
    const double device = hardware_.accelerators->devices().at(hardware_.device).memory_bytes;
    own = std::min(own, device / context_.job.node().size - memory_.solver());
  }
  context_.job.sum(spare);
  return std::ranges::min(spare);
}

void Simulation::require_memory(double bytes, std::string_view bound) const {
  const MemoryLimit limit = memory_limit(context_.ranks.node().size);
  if (bytes <= limit.bytes) return;
  const Int3& box = grid_.box;
  throw OutOfMemory("the {}x{}x{} grid needs {} {:.0f} MB of memory{}, but {} allows {:.0f} MB", box.x, box.y, box.z,
                    bound, bytes / megabyte, context_.ranks.size() > 1 ? " on each rank" : "", limit.source,
                    limit.bytes / megabyte);
}

BackendCache& Simulation::bench() const {
  std::unique_ptr<BackendCache>& bench = session_.bench;
  if (bench && bench->suits(hardware_, config_.hardware, context_, plan_.particle.voxels)) return *bench;
  if (session_.history) session_.history->forget();
  bench.reset();
  bench = std::make_unique<BackendCache>(hardware_, config_.hardware, context_, plan_.particle.voxels,
                                         std::vector<std::shared_ptr<void>>{group_, threads_});
  return *bench;
}

Result Simulation::run(Observer& observer, CheckpointStore& checkpoints) {
  if (config_.prognosis) return {};
  if (config_.sweep) return run_sweep(*this, observer, checkpoints);
  if (config_.refinement) return run_refinement(*this, observer);
  Problem problem(config_, plan_, context_, bench());
  const std::unique_ptr<PhaseTimer, decltype([](PhaseTimer* timer) { timer->synchronise_with({}); })> unhook(
      &context_.timer);
  if (config_.hardware.synchronise_phases) {
    context_.timer.synchronise_with([&] {
      problem.backend.finish();
      const PhaseTimer::Scope scope(context_.timer, Phase::waiting);
      context_.ranks.barrier();
    });
  }
  problem.cancelled = session_.cancelled;
  if (session_.history) problem.history = &*session_.history;
  if (config_.has_many_solves()) problem.spare_bytes = spare_bytes();
  problem.given_beams = std::move(given_beams_);
  problem.given_fields = std::move(given_fields_);
  Result result = config_.light.average ? run_orientation_average(problem, observer, checkpoints)
                                        : run_fixed_orientation(problem, observer, checkpoints);
  std::ranges::move(warnings_after(plan_, result), std::back_inserter(result.warnings));
  if (!result.solves.converged) {
    result.warnings.push_back(
        fmt::format("the solver did not converge: the residual is {:.3g}, above {:g}, after {} iterations{}",
                    result.solves.residual, plan_.solver.tolerance, result.solves.iterations,
                    result.solves.iterations >= plan_.solver.max_iterations ? " (see -maxiter)" : ""));
  }
  return result;
}

}  // namespace aureole
