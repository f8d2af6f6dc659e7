#include "api/collector.hpp"
#include "cli/option.hpp"

namespace aureole {
namespace {

/// The array must outlive the shape.
Shape shape_of(const VoxelArray& array) {
  const Int3 size{array.size[0], array.size[1], array.size[2]};
  if (std::ranges::min(array.size) < 1 || std::ranges::max(array.size) > longest_side ||
      cell_count(size) != double(array.domains.size()))
    throw Error("the array of voxels must have from 1 to {} cells along each of three axes", longest_side);
  const auto [least, most] = std::ranges::minmax(array.domains);
  if (least < 0) throw Error("the array of voxels holds the negative domain {}", least);
  if (most == 0) throw Error("the array of voxels is empty");
  const auto runs = [&array, size](const Int3& /*box*/, Range layers) {
    std::vector<Run> found;
    for (Index row = layers.begin * size.y; row < std::min(layers.end, size.z) * size.y; ++row) {
      for (Index x = 0; x < size.x; ++x) {
        if (const int domain = array.domains[row * size.x + x]; domain != outside)
          append_voxel(found, {x, row % size.y, row / size.y}, domain - 1);
      }
    }
    return found;
  };
  return {.name = "array", .domains = most, .symmetry = Symmetry::none(), .cells = CellList{size, runs}};
}

Invocation invocation_of(const Request& request) {
  Invocation invocation = parse_settings("aureole", request.options);
  if (invocation.answer) throw Error("-h, -V and -gpu list are for the command line");
  invocation.report.verbosity = Verbosity::nothing;
  if (!request.voxels) return invocation;
  ParticleConfig& particle = invocation.config.particle;
  if (std::ranges::any_of(request.options, [](const auto& words) { return words.front() == "shape"; }))
    throw Error("-shape cannot be used with an array of voxels");
  particle.shape = shape_of(*request.voxels);
  const std::vector<Complex>& indices = request.voxels->indices;
  if (indices.empty()) return invocation;
  if (particle.indices_given) throw Error("-m cannot be used with an array that has its own indices");
  if (!std::ranges::all_of(indices, [](Complex m) { return std::abs(m) <= 1e6; }))
    throw Error("a refractive index in the array is not finite, or above 1e6");
  particle.indices = indices;
  particle.indices_given = true;
  return invocation;
}

}  // namespace

struct Solver::State {
  Communicator alone;
  PhaseTimer timer;
  std::atomic<bool> cancelled = false;
  std::atomic<double> progress = 0;
  Session session{alone, timer, {}, &cancelled};
};

Solver::Solver() : state_(std::make_unique<State>()) {}
Solver::~Solver() = default;

double Solver::progress() const { return state_->progress; }
void Solver::set_cancelled(bool cancelled) { state_->cancelled = cancelled; }

Outcome Solver::solve(const Request& request) {
  state_->timer = {};
  state_->progress = 0;
  Invocation invocation = invocation_of(request);
  Job job(std::move(invocation.config), state_->session);

  const volatile std::sig_atomic_t no_signal = 0;
  const CheckpointOptions& saving = invocation.checkpoints;
  std::optional<Checkpoints> checkpoints;
  if (saving.seconds || saving.type || saving.load) checkpoints.emplace(job, saving, no_signal);
  std::optional<RunReport> files;
  if (invocation.report.folder) files.emplace(job, invocation.report);
  Observer silent;
  CheckpointStore none;
  Collector collector(job.first(), files ? *files : silent, state_->progress);
  if (files && checkpoints) files->tell_of(*checkpoints);
  try {
    Dataset result = job.run(collector, checkpoints ? *checkpoints : none);
    const Simulation& simulation = collector.simulation();
    if (invocation.report.geometry_file) collector.add_voxels();
    if (files && checkpoints) files->tell_of(*checkpoints);
    if (files) files->finish(result);
    if (checkpoints) checkpoints->finish();
    Outcome outcome = collector.finish(result);
    outcome.record = results_json(
        simulation, {invocation.report.command, {}, outcome.warnings, final_status(simulation, result)}, &result);
    return outcome;
  } catch (const std::exception& error) {
    if (files) files->abandon(error);
    throw;
  }
}

}  // namespace aureole
