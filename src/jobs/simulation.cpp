#include "jobs/simulation.hpp"

#include <utility>

#include "core/memory.hpp"
#include "jobs/aligned_particles.hpp"
#include "jobs/condenser.hpp"
#include "jobs/fixed_orientation.hpp"
#include "jobs/mean_gradients.hpp"
#include "jobs/orientation_average.hpp"
#include "jobs/polarimetry.hpp"
#include "jobs/scan.hpp"
#include "model/gradient_request.hpp"
#include "results/warnings.hpp"
#include "shapes/field_file.hpp"
#include "system/kept_solutions.hpp"

namespace aureole {
namespace {

/// Nearly all work goes through the team's loops, so that is where a run learns that it was cancelled.
std::shared_ptr<Threads> team_of(int count, Session& session) {
  if (session.threads && session.threads->count() == count) return session.threads;
  const auto check = [cancelled = session.cancelled] {
    if (*cancelled) throw Cancelled();
  };
  const Threads team(count);
  session.threads = std::make_shared<Threads>(session.cancelled != nullptr ? team.checking(check) : team);
  return session.threads;
}

/// A grid that the user did not name is huge mostly because two lengths are in different units.
std::string size_hint(const Config& config) {
  const GridRequest& grid = config.particle.grid;
  const std::optional<double> size = grid.equivalent_radius ? 2 * *grid.equivalent_radius
                                     : grid.size            ? grid.size
                                                            : config.particle.shape.own_size;
  if (!size || (grid.cells.x > 0 && config.ladder.empty())) return "";
  return fmt::format(". The particle spans {:.3g} wavelengths; its size and -lambda must be in the same unit",
                     *size / config.light.wavelength);
}

}  // namespace

Simulation::Simulation(Config config, Session& session)
    : session_(session),
      config_(config.kept ? config.kept->on_held_grid(config) : std::move(config)),
      warnings_(validate(config_)),
      grid_(choose_grid(config_)),
      group_(choose_group(config_, grid_, session.ranks)),
      threads_(team_of(choose_threads(config_, grid_, session.ranks), session)),
      context_{*group_, *threads_, session.timer, config_.hardware.ranks_may_share_memory, session.ranks} {
  // A device holds the large arrays, and a prognosis none; both still make the particle, which bounds the box.
  const bool on_host = config_.hardware.backend != BackendKind::opencl && !config_.prognosis;
  require_memory(least_memory(config_, grid_) / group_->size() / (on_host ? 1 : 100), "at least");
  [[maybe_unused]] const std::future<void> opening = start_device_early(config_, grid_, context_, session.accelerators);
  plan_ = make_plan(config_, particle_on_grid());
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
  hardware_ = choose_hardware(config_, plan_, context_, session.accelerators);
  require_memory(hardware_.host_bytes(memory_), "about");
}

double Simulation::spare_bytes() const {
  std::vector<double> spare(context_.job.size());
  double& own = spare[context_.job.rank()];
  own = memory_limit(context_.job.node().size).bytes - hardware_.host_bytes(memory_);
  if (hardware_.accelerators) own = std::min(own, hardware_.spare_device_bytes);
  context_.job.sum(spare);
  return std::ranges::min(spare);
}

void Simulation::require_memory(double bytes, std::string_view bound) const {
  const MemoryLimit limit = memory_limit(context_.ranks.node().size);
  if (bytes <= limit.bytes) return;
  const Int3& box = grid_.box;
  const std::string ranks = context_.ranks.size() > 1 ? " on each rank" : "";
  throw OutOfMemory("the {}x{}x{} grid needs {} {:.0f} MB of memory{}, but {} allows {:.0f} MB{}", box.x, box.y, box.z,
                    bound, bytes / megabyte, ranks, limit.source, limit.bytes / megabyte, size_hint(config_));
}

Particle Simulation::particle_on_grid() {
  if (!session_.continuation) return make_particle(config_, grid_, context_, nullptr);
  GridCache& cache = session_.grids[grid_.box.x];
  const bool is_alike = cache.particle && cache.last.shape == session_.continuation->shape &&
                        cache.particle->grid.box == grid_.box &&
                        cache.particle->discretisation == discretisation_of(config_);
  Particle particle = make_particle(config_, grid_, context_, is_alike ? &*cache.particle : nullptr);
  if (!is_alike) cache.particle = particle;
  cache.last.shape = session_.continuation->shape;
  return particle;
}

GridCache& Simulation::suitable_cache() {
  const Voxels& voxels = plan_.particle.voxels;
  const std::optional<Continuation>& continuation = session_.continuation;
  // The next point of a refined sweep will climb much the same ladder, if its grids are small enough to keep.
  constexpr double ladder_in_finest_grids = 3;
  const bool keeps_ladder =
      continuation && config_.discretisation && ladder_in_finest_grids * memory_.total() < continuation->bytes / 2;
  std::erase_if(session_.grids, [&](const auto& each) { return each.first != grid_.box.x && !keeps_ladder; });
  GridCache& cache = session_.grids[grid_.box.x];
  bool is_kept = keeps_ladder || !config_.refinement;  // whether a later point is likely to find this one's solutions
  if (!cache.backend || !cache.backend->suits(hardware_, config_.hardware, context_, voxels)) {
    if (continuation && cache.solutions && cache.last.line == continuation->line) is_kept = false;
    cache.solutions.reset();
    cache.backend.reset();
    cache.backend = std::make_unique<BackendCache>(hardware_, config_.hardware, context_, voxels,
                                                   std::vector<std::shared_ptr<void>>{group_, threads_});
  }
  if (!continuation || config_.light.average) return cache;
  constexpr double max_remembered = 48;
  // Two polarizations, each solved twice for a metal.
  const double adjoints = config_.wanted.gradient ? double(config_.wanted.gradient->objectives.size()) : 0;
  const double tracks = 4 * (adjoints + double(config_.is_incoherent() ? ManySources::remembered_lights : 1));
  const double vector_bytes = 3 * sizeof(Complex) * double(voxels.total) / context_.ranks.size();
  const double bytes = continuation->bytes / (keeps_ladder ? 2 * ladder_in_finest_grids : 1);
  const auto capacity = Index(std::min(max_remembered, bytes / ((tracks + 1) * vector_bytes)));
  if (std::exchange(cache.last.line, continuation->line) != continuation->line) cache.solutions.reset();
  if (!cache.solutions && capacity > 0) cache.solutions.emplace(capacity);
  if (cache.solutions) cache.solutions->move_to(continuation->position, continuation->is_anchor && is_kept);
  return cache;
}

Dataset Simulation::run(Observer& observer, CheckpointStore& checkpoints, const AverageLadder* ladder) {
  GridCache& cache = suitable_cache();
  Problem problem(config_, plan_, context_, *cache.backend);
  const std::unique_ptr<PhaseTimer, decltype([](PhaseTimer* timer) { timer->synchronise_with({}); })> unhook(
      &context_.timer);
  if (config_.hardware.synchronise_phases) {
    context_.timer.synchronise_with([&] {
      problem.backend.finish();
      const PhaseTimer::Scope scope(context_.timer, Phase::waiting);
      context_.ranks.barrier();
    });
  }
  if (config_.kept) config_.kept->hold_grid(config_, plan_.particle);
  problem.cancelled = session_.cancelled;
  problem.is_signalled = [&] { return checkpoints.is_signalled(); };
  if (cache.solutions) problem.history = &*cache.solutions;
  if (config_.has_many_solves()) problem.spare_bytes = spare_bytes();
  problem.given_beams = std::move(given_beams_);
  problem.given_fields = std::move(given_fields_);
  if (config_.wanted.polarimetry) return run_polarimetry(problem, observer, checkpoints);
  problem.drops_solves = config_.light.average && context_.ranks.size() == 1;
  Dataset results = config_.light.beam.kind == BeamKind::condenser ? run_condenser(problem, observer, checkpoints)
                    : config_.is_aligned()  ? run_aligned_particles(problem, observer, checkpoints)
                    : config_.light.average ? run_orientation_average(problem, ladder, observer, checkpoints)
                                            : run_fixed_orientation(problem, observer, checkpoints);
  if (config_.wanted.gradient && config_.light.average) add_mean_gradients(problem, observer, checkpoints, results);
  if (!config_.light.scan.points.empty()) add_scan(problem, observer, checkpoints, results);
  for (const std::string& warning : warnings_after(plan_, results)) results.warn(warning);
  return results;
}

void Simulation::add_new_warnings(const std::vector<std::string>& warnings, Dataset& results) const {
  for (const std::string& warning : warnings) {
    if (std::ranges::count(warnings_, warning) == 0) results.warn(warning);
  }
}

}  // namespace aureole
