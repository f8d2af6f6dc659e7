#include "tuning/memory_estimate.hpp"

#include <numeric>

#include "core/memory.hpp"
#include "matvec/direct_product.hpp"
#include "parallel/plane_exchange.hpp"
#include "physics/lattice_green.hpp"
#include "tuning/solver_policy.hpp"

namespace aureole {
namespace {

constexpr double program_bytes = 9 * megabyte;

/// The largest share of the voxels, and of the layers, that a rank gets.
struct Share {
  double voxels = 0, layers = 0;
};

Share largest_share(std::span<const double> counts, int ranks) {
  const std::vector<Index> cuts = balanced_cuts(counts, ranks);
  const double fullest = std::ranges::max(counts);
  Share share;
  for (int rank = 0; rank < ranks; ++rank) {
    const auto slab = counts.subspan(cuts[rank], cuts[rank + 1] - cuts[rank]);
    share.voxels = std::max(share.voxels, std::accumulate(slab.begin(), slab.end(), 0.0));
    // The work array leaves out empty columns; a layer's width goes about as the root of its area.
    const auto add_width = [&](double sum, double count) {
      return sum + std::min(1.0, 0.05 + std::sqrt(count / fullest));
    };
    share.layers = std::max(share.layers, std::accumulate(slab.begin(), slab.end(), 0.0, add_width));
  }
  return share;
}

/// In whole vectors. A folded solve keeps three of those, and leaves out the classes that its light does not excite.
double method_vectors(const Config& config, const Plan& plan) {
  const SolverStage& stage = plan.solver.stages.front();
  if (!stage.folds || config.hardware.backend == BackendKind::opencl) return stage.method->vectors;
  double share = config.has_many_solves() ? 1 : 0;
  for (const Polarization polarization : plan.polarizations) {
    const Parity parity = field_parity(config, plan.particle, plan.frame, polarization);
    share = std::max(share, (parity.x == 0 ? 1 : 0.5) * (parity.y == 0 ? 1 : 0.5));
  }
  return 3 + share * stage.method->vectors;
}

}  // namespace

MemoryEstimate estimate_memory(const Config& config, const Plan& plan, std::span<const double> layer_counts, int ranks,
                               int threads) {
  const Int3& box = plan.particle.grid.box;
  const SolverStage& stage = plan.solver.stages.front();
  const Share share = largest_share(layer_counts, ranks);
  const bool mixed = stage.precision == Precision::fp32, preconditioned = stage.preconditioner != Preconditioner::none;
  const double vector = 3 * 16 * share.voxels, iterated = mixed ? 0.5 : 1;
  const double stored_beam = config.light.beam.kind == BeamKind::plane ? 0 : 1;
  const auto solves = double(dampings_of(plan.particle).size());

  MemoryEstimate estimate;
  estimate.vectors =
      vector * (method_vectors(config, plan) * iterated + (mixed ? 1 : 0) + stored_beam + 2 * (solves - 1));
  estimate.host = program_bytes + double(plan.particle.voxels.runs.size() * sizeof(Run));
  const WantedResults& wanted = config.wanted;
  if (wanted.needs_grid()) {
    const AngleGrid& angles = wanted.angles;
    const Index columns = wanted.phi_multipliers != 0 ? angles.phi_rule.nodes()
                          : angles.paired             ? 1
                                                      : std::ssize(angles.phi);
    estimate.host += 600 * double(angles.theta.size()) * double(columns);
  }
  estimate.host += 600 * double(plan.theta_rows) + 130 * double(wanted.near_field.points.size()) +
                   500 * solves * double(plan.particle.cuts.size());
  if (const auto& rule = config.light.average) {
    estimate.host += double(plan.theta_rows) * (128 * double(rule->max_orientations()) +
                                                200 * double(rule->alpha.nodes() * plan.concurrent_solves));
  } else if (plan.polarizations.size() > 1) {
    estimate.host += vector;  // the first solution, kept for a checkpoint
  }
  if (plan.direct_product) {
    estimate.tensors = direct_product_bytes(double(plan.particle.voxels.total)) / ranks;
    return estimate;
  }

  if (plan.particle.discretisation.lattice)
    estimate.host += LatticeGreen::stored_bytes(preconditioned ? box + Int3{box.x / 4, box.y / 4, box.z / 4} : box);
  constexpr double usual_padding = 1.01;  // of a side, up to a good transform length
  const double plane = 6 * 16 * double(box.x) * double(box.z),
               planes = std::ceil(usual_padding * double(box.y) / ranks);
  const double table = square(usual_padding) * plane * planes, interaction = table * (plan.substrate ? 3 : 1);
  const double circulants =
      preconditioned
          ? 0.26 * table * solves * double(reference_media(plan, stage.preconditioner, Damping::forward).size())
          : 0;
  const double iterating = (interaction + circulants) * iterated;
  estimate.work = 6 * 16 * double(box.x) * usual_padding * double(box.y) * share.layers + plane * threads;
  if (ranks > 1) estimate.work += plane * PlaneExchange::batches_held * threads;
  estimate.work *= plan.concurrent_solves;
  estimate.vectors *= plan.concurrent_solves;
  estimate.tensors = iterating + (mixed ? interaction : 0) + (wanted.needs_forces() ? table : 0);
  if (mixed &&
      config.solver.save_memory) {  // the iterations and the check in full precision never hold memory together
    const double checking = 3 * vector;
    estimate.tensors = std::max(iterating + estimate.vectors, interaction + checking) - estimate.vectors;
  }
  return estimate;
}

double least_memory(const Config& config, const Grid& grid) {
  return config.particle.shape.cells && grid.jagged == 1 ? 0 : 2 * 6 * 8 * cell_count(grid.box);
}

}  // namespace aureole
