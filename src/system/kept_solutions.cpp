#include "system/kept_solutions.hpp"

#include "shapes/voxel_numbers.hpp"

namespace aureole {
namespace {

/// A solve that counts on a parity must not start from a vector without it.
std::string entry_name(const Problem& problem, const std::string& solve, Parity parity) {
  const Config& config = problem.config;
  const double rung = config.refinement ? cell_count(problem.particle.grid.box) : 0;
  return fmt::format("{} {} {} {} {}", solve, config.sweep_point, rung, parity.x, parity.y);
}

}  // namespace

Config KeptSolutions::on_held_grid(Config config) const {
  const std::scoped_lock lock(mutex_);
  if (const auto held = grids_.find(config.sweep_point); held != grids_.end())
    std::tie(config.particle.grid.held, config.discretisation) = held->second;
  return config;
}

void KeptSolutions::hold_grid(const Config& config, const Particle& particle) {
  const std::scoped_lock lock(mutex_);
  if (holds_grids_ && !config.refinement)
    grids_.try_emplace(config.sweep_point, particle.grid, particle.discretisation);
}

Vector KeptSolutions::recall(const Problem& problem, const std::string& solve, Parity parity) const {
  if (!lends_) return {};
  std::shared_ptr<const Entry> entry;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = entries_.find(entry_name(problem, solve, parity)); found != entries_.end())
      entry = found->second;
  }
  const Voxels& voxels = problem.particle.voxels;
  if (!problem.context.ranks.all(entry && have_one_centre(entry->voxels.box, voxels.box))) return {};
  VoxelField x = picked(entry->x, numbers_among(entry->voxels, voxels));
  // The preconditioner leaves a void's unknowns alone, so they must start at zero.
  const Particle& particle = problem.particle;
  voxels.for_each({0, voxels.count}, [&](Index i, const Int3&, int material) {
    if (particle.indices[particle.domain_of(material)] == CVec3{1, 1, 1}) x[i] = {};
  });
  return problem.upload(x);
}

void KeptSolutions::keep(const Problem& problem, const std::string& solve, Parity parity, const Vector& x) {
  const std::string name = entry_name(problem, solve, parity);
  const Voxels& voxels = problem.particle.voxels;
  const auto bytes = double(voxels.runs.size() * sizeof(Run) + voxels.count * sizeof(CVec3));
  {
    const std::scoped_lock lock(mutex_);
    if (const auto old = entries_.extract(name)) spare_bytes_ += old.mapped()->bytes;
    if (bytes > spare_bytes_) return;
    spare_bytes_ -= bytes;
  }
  auto entry = std::make_shared<const Entry>(voxels, problem.download(x), bytes);
  const std::scoped_lock lock(mutex_);
  entries_[name] = std::move(entry);
}

}  // namespace aureole
