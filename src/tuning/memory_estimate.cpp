#include "tuning/memory_estimate.hpp"

#include <numeric>

#include "core/memory.hpp"
#include "matvec/convolution_bytes.hpp"
#include "matvec/direct_product.hpp"
#include "model/periodic_plan.hpp"
#include "observables/field_tiles.hpp"
#include "observables/substrate_field.hpp"
#include "observables/wave_grid.hpp"
#include "parallel/plane_exchange.hpp"
#include "physics/lattice_green.hpp"
#include "tuning/result_memory.hpp"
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

/// In whole vectors. As measured on the host, a folded solve has one more than on a device, and one that keeps to one
/// class one less.
double iterated_vectors(const Config& config, const Plan& plan) {
  const SolverStage& stage = plan.solver.stages.front();
  if (stage.folds) return folded_vectors(config, plan) + 1;
  if (stage.keeps_to_class && config.hardware.fft == FftKind::fused) return folded_vectors(config, plan) - 1;
  return stage.method->vectors;
}

/// Of the two triangular blocks at each lateral frequency; see fused/slab_inverse.hpp.
double slab_inverse_bytes(const Int3& period, Index layers, Precision precision) {
  const Index order = 3 * ceil_div(layers, 2);
  return double(complex_bytes(precision) * order * (order + 1) * period.x * round_up(period.y, 8));
}

/// Of everything but a near field.
MemoryEstimate solve_memory(const Config& config, const Plan& plan, std::span<const double> layer_counts, int ranks,
                            int threads) {
  const Int3 box = tensor_box(plan);
  const SolverStage& stage = plan.solver.stages.front();
  const Share share = largest_share(layer_counts, ranks);
  const bool mixed = stage.precision == Precision::fp32, preconditioned = stage.preconditioner != Preconditioner::none;
  const double vector = 3 * 16 * share.voxels, iterated = mixed ? 0.5 : 1;
  const double stored_beam = config.light.beam.kind == BeamKind::plane ? 0 : 1;
  const auto solves = double(dampings_of(plan.particle).size());

  MemoryEstimate estimate;
  estimate.vectors =
      vector * (iterated_vectors(config, plan) * iterated + (mixed ? 1 : 0) + stored_beam + 2 * (solves - 1));
  estimate.host = program_bytes + double(plan.particle.voxels.runs.size() * sizeof(Run));
  const WantedResults& wanted = config.wanted;
  if (wanted.needs_grid()) {
    const AngleGrid& angles = wanted.angles;
    const Index columns = wanted.phi_multipliers != 0 ? angles.phi_rule.nodes()
                          : angles.paired             ? 1
                                                      : std::ssize(angles.phi);
    estimate.host += 600 * double(angles.theta.size()) * double(columns);
  }
  estimate.host += 600 * double(plan.theta_rows) + 600 * solves * double(plan.particle.cuts.size());
  if (plan.particle.tensors)  // their axes, and the matrices that each solve makes of them
    estimate.host += (700 + 500 * solves) * double(plan.particle.indices.size() + plan.particle.cuts.size());
  if (const auto& rule = config.light.average) {
    estimate.host += double(plan.theta_rows) * 200 * double(rule->alpha.nodes() * plan.concurrent_solves);
  } else if (plan.polarizations.size() > 1) {
    estimate.host += vector;  // the first solution, kept for a checkpoint
  }
  if (plan.direct_product) {
    estimate.tensors = direct_product_bytes(double(plan.particle.voxels.total)) / ranks;
    return estimate;
  }

  if (plan.cell) estimate.host += periodic_tensor_bytes(periodic_setting(plan));
  if (plan.particle.discretisation.lattice && !plan.cell)
    estimate.host += LatticeGreen::stored_bytes(preconditioned ? box + Int3{box.x / 4, box.y / 4, box.z / 4} : box);
  const bool is_fused = config.hardware.backend != BackendKind::opencl && config.hardware.fft == FftKind::fused;
  const auto padding = is_fused ? std::optional(config.hardware.instruction_set) : std::nullopt;
  const ConvolutionBytes full = convolution_bytes(box, Precision::fp64, padding);
  Int3 period{ceil_div(5 * box.x, 8), ceil_div(5 * box.y, 8), ceil_div(5 * box.z, 8)};  // of a circulant
  if (plan.cell) period = {box.x, box.y, period.z};
  const bool pairs_planes = plan.cell && is_fused && ranks == 1 && PeriodicRoute(periodic_setting(plan)).pairs_planes();
  const double share_of_planes = double(pairs_planes ? box.y / 2 + 1 : ceil_div(box.y, ranks)) / double(box.y);
  const double table = share_of_planes * full.table, tables = plan.substrate ? 3 : 1, interaction = tables * table;
  const double circulants =
      preconditioned ? solves * double(reference_media(plan, stage.preconditioner, Damping::forward).size()) : 0;
  const Precision stored = config.hardware.fft == FftKind::fused ? stage.precision : Precision::fp64;
  const double circulant = plan.solver.inverts_slab && ranks == 1 ? slab_inverse_bytes(period, box.z, stored)
                                                                  : convolution_bytes(period, stored, padding).table;
  const double iterating =
      share_of_planes * (tables * convolution_bytes(box, stored, padding).table + circulants * circulant);
  const bool stays_single =
      stored == Precision::fp32 && !wanted.needs_forces() && !config.has_many_solves() &&
      stage.check_precision(expected_amplification(plan.particle), plan.solver.tolerance) == Precision::fp32;
  const bool has_both_precisions = mixed && !stays_single;
  const double planes_at_once = std::min(double(threads), double(box.y));
  estimate.work = full.work * share.layers / double(box.z) + full.scratch * planes_at_once;
  if (ranks > 1) estimate.work += full.work / double(box.y) * PlaneExchange::batches_held * threads;
  estimate.work *= plan.concurrent_solves * (stays_single ? 0.5 : 1);
  constexpr double bytes_for_layer = 200;  // each convolution's tiles and twiddles, which count for a needle along z
  estimate.host += is_fused ? bytes_for_layer * double(box.z) * (circulants + (has_both_precisions ? 2 : 1)) : 0;
  estimate.vectors *= plan.concurrent_solves;
  estimate.tensors = iterating + (has_both_precisions ? interaction : 0) + (wanted.needs_forces() ? table : 0);
  if (has_both_precisions && config.solver.save_memory) {
    // The iterations and the check in full precision never hold memory together.
    const double checking = 3 * vector;
    estimate.tensors = std::max(iterating + estimate.vectors, interaction + checking) - estimate.vectors;
  }
  return estimate;
}

/// The far field's phase factors for each wavevector and layer along an axis, which count for a needle.
double far_field_bytes(const Config& config, const Plan& plan) {
  const WantedResults& wanted = config.wanted;
  const bool in_one_plane = !wanted.needs_grid() && !wanted.needs_sphere() && !config.light.average;
  const bool across_x = in_one_plane && plan.frame.direction.x == 0 && plan.plane == ScatteringPlane::yz;
  const Lattice& lattice = plan.particle.lattice;
  double bytes = 0;
  for (int axis = across_x ? 1 : 0; axis < 3 && !plan.direct_product; ++axis) {
    const auto layers = double(plan.particle.grid.box[axis]);
    const double half = layers * lattice.sides[axis] / 2;
    const auto nodes = double(WaveGrid(std::array{-half, half}, -lattice.k, lattice.k).nodes());
    bytes += sizeof(Complex) * layers * (in_one_plane ? std::min(nodes, double(plan.theta_rows)) : nodes);
  }
  return bytes;
}

/// With the largest of the tiles that the near field will take, if so many bytes are spare.
double near_field_bytes(const Config& config, const Plan& plan, double spare_bytes) {
  const Particle& particle = plan.particle;
  std::vector<Vec3> points = config.wanted.near_field.points;
  for (Vec3& point : points) point = 1 / particle.scale.side * point;
  const auto voxels = double(particle.voxels.total);
  constexpr double for_each_point = 2 * sizeof(Vec3) + sizeof(NearField) + sizeof(Index);
  const double held = for_each_point * double(points.size()) + sizeof(VoxelDipole) * voxels;
  if (plan.cell) {  // a tile is about as large as the box, and its table twice that along each axis
    constexpr double bytes_per_offset = 2 * block_transform_bytes;
    const Int3 tile = particle.grid.box + Int3{8, 8, 8};
    return 4 * held + bytes_per_offset * cell_count(tile + tile);
  }
  const Precision precision = config.solver.tolerance < 1e-6 ? Precision::fp64 : Precision::fp32;
  const Stack stack = plan.substrate ? Stack(*plan.substrate) : Stack();
  const TileSetting setting{{particle.grid.box, particle.lattice, precision, config.hardware.instruction_set},
                            voxels,
                            plan.direct_product,
                            stack.floor(),
                            spare_bytes - held};
  const double tile = std::ranges::max(divide_into_tiles(setting, points).tiles, {}, &FieldTile::bytes).bytes;
  const double waves = plan.substrate ? substrate_field_bytes(points, stack) : 0;
  // In the end each polarization's fields are copied into the results, through one more array of vectors.
  const double results = 3 * sizeof(CVec3) * double(points.size() * plan.polarizations.size());
  return held + std::max({tile, std::min(waves, setting.spare_bytes / 2), results});
}

}  // namespace

double folded_vectors(const Config& config, const Plan& plan) {
  double share = config.has_many_solves() ? 1 : 0;
  for (const Polarization polarization : plan.polarizations) {
    const Parity parity = field_parity(config, plan.particle, plan.frame, polarization);
    share = std::max(share, (parity.x == 0 ? 1 : 0.5) * (parity.y == 0 ? 1 : 0.5));
  }
  return 3 + share * plan.solver.stages.front().method->vectors;
}

MemoryEstimate estimate_memory(const Config& config, const Plan& plan, std::span<const double> layer_counts, int ranks,
                               int threads) {
  MemoryEstimate estimate = solve_memory(config, plan, layer_counts, ranks, threads);
  // By the time of the far and near fields the solver has given back all but a few of its vectors.
  const double kept = 3 * sizeof(CVec3) * largest_share(layer_counts, ranks).voxels * plan.concurrent_solves;
  const double freed = config.hardware.backend == BackendKind::opencl ? 0 : std::max(0.0, estimate.vectors - kept);
  const double spare = memory_limit(ranks).bytes - estimate.total() + freed;
  const double near = config.wanted.near_field.points.empty() ? 0 : near_field_bytes(config, plan, spare);
  estimate.host += std::max({freed, far_field_bytes(config, plan), near}) - freed;
  if (config.wanted.gradient) estimate.host += gradient_bytes(config, plan) / ranks;
  const bool solves_on_host = config.hardware.backend != BackendKind::opencl;
  estimate.host += many_results_bytes(config, plan, solves_on_host ? estimate.solver() : 0);
  return estimate;
}

double least_memory(const Config& config, const Grid& grid) {
  return config.particle.shape.cells && grid.jagged == 1 ? 0 : 2 * 6 * 8 * cell_count(grid.box);
}

}  // namespace aureole
