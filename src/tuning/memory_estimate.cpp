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
constexpr double checked_vectors = 3;  // x, A x and b, for the true residual

/// The largest share of the voxels, and of the layers, that a rank gets.
struct Share {
  double voxels = 0, slab = 0, layers = 0;  // the last by the width of the voxels in them
};

Share largest_share(std::span<const double> counts, int ranks) {
  const std::vector<Index> cuts = balanced_cuts(counts, ranks);
  const double fullest = std::ranges::max(counts);
  Share share;
  for (int rank = 0; rank < ranks; ++rank) {
    const auto slab = counts.subspan(cuts[rank], cuts[rank + 1] - cuts[rank]);
    share.voxels = std::max(share.voxels, std::accumulate(slab.begin(), slab.end(), 0.0));
    share.slab = std::max(share.slab, double(slab.size()));
    // The fused work array leaves out empty columns; a layer's width goes about as the root of its area.
    const auto add_width = [&](double sum, double count) {
      return sum + std::min(1.0, 0.05 + std::sqrt(count / fullest));
    };
    share.layers = std::max(share.layers, std::accumulate(slab.begin(), slab.end(), 0.0, add_width));
  }
  return share;
}

/// The vectors of one solve on the host, if one in full precision has this size. Those that stay in the heap once the
/// iterations are over count as work.
MemoryEstimate vector_memory(const Config& config, const Plan& plan, int ranks, double vector) {
  const SolverStage& stage = plan.solver.stages.front();
  const bool mixed = stage.precision == Precision::fp32;
  const double iterated = mixed ? vector / 2 : vector, whole = resident_bytes(iterated);
  MemoryEstimate estimate;
  const bool on_classes = config.hardware.fft == FftKind::fused && ranks == 1 && !plan.cell;
  if (stage.folds || (stage.keeps_to_class && on_classes)) {
    // The method's vectors are those of the excited classes. The driver has x and r, and a product may need the whole.
    const Int3& box = plan.particle.grid.box;
    double part = iterated, parts = stage.method->vectors * excited_share(config, plan);
    for (const int axis : mirror_axes(config, plan)) {
      part *= double(ceil_div(box[axis], 2)) / double(box[axis]);
      parts *= 2;
    }
    estimate.vectors = (on_classes ? 2 : 3) * whole;
    (is_mapped(Index(part)) ? estimate.vectors : estimate.work) += parts * resident_bytes(part);
  } else {
    estimate.vectors = stage.method->vectors * whole;
  }
  const double full = resident_bytes(vector), stored_beam = config.light.beam.kind == BeamKind::plane ? 0 : 1;
  const auto solves = double(dampings_of(plan.particle).size());
  estimate.vectors =
      std::max(estimate.vectors + (mixed ? full : 0), checked_vectors * full) + full * (stored_beam + 2 * (solves - 1));
  return estimate;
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
  const double vector = sizeof(CVec3) * share.voxels;
  const auto solves = double(dampings_of(plan.particle).size());

  MemoryEstimate estimate = vector_memory(config, plan, ranks, vector);
  estimate.host = program_bytes + double(plan.particle.voxels.runs.size() * sizeof(Run));
  const WantedResults& wanted = config.wanted;
  if (wanted.needs_grid()) {
    const AngleGrid& angles = wanted.angles;
    const Index columns = wanted.phi_multipliers != 0 ? angles.phi_rule.nodes()
                          : angles.paired             ? 1
                                                      : std::ssize(angles.phi);
    estimate.host += 600 * double(angles.theta.size()) * double(columns);
  }
  const double bytes_for_cut = mixed || preconditioned ? 600 : 400;  // each of those has tables of its own
  estimate.host += 600 * double(plan.theta_rows) + bytes_for_cut * solves * double(plan.particle.cuts.size());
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

  if (plan.particle.discretisation.lattice && !plan.cell)
    estimate.host += LatticeGreen::stored_bytes(preconditioned ? box + Int3{box.x / 4, box.y / 4, box.z / 4} : box);
  const bool is_fused = config.hardware.backend != BackendKind::opencl && config.hardware.fft == FftKind::fused;
  const auto padding = is_fused ? std::optional(config.hardware.instruction_set) : std::nullopt;
  const ConvolutionBytes full = convolution_bytes(box, Precision::fp64, padding);
  Int3 period{ceil_div(5 * box.x, 8), ceil_div(5 * box.y, 8), ceil_div(5 * box.z, 8)};  // of a circulant
  if (plan.cell) period = {box.x, box.y, period.z};
  const bool pairs_planes = plan.cell && is_fused && ranks == 1 && PeriodicRoute(periodic_setting(plan)).pairs_planes();
  const double share_of_planes = double(pairs_planes ? box.y / 2 + 1 : ceil_div(box.y, ranks)) / double(box.y);
  const auto own_part = [&](double table) { return resident_bytes(share_of_planes * table); };
  const double tables = plan.substrate ? 3 : 1, interaction = tables * own_part(full.table);
  const double circulants =
      preconditioned ? solves * double(reference_media(plan, stage.preconditioner, Damping::forward).size()) : 0;
  const Precision stored = config.hardware.fft == FftKind::fused ? stage.precision : Precision::fp64;
  const double circulant = plan.solver.inverts_slab && ranks == 1 ? slab_inverse_bytes(period, box.z, stored)
                                                                  : convolution_bytes(period, stored, padding).table;
  const double iterating =
      tables * own_part(convolution_bytes(box, stored, padding).table) + circulants * own_part(circulant);
  const bool stays_single = stays_in_single_precision(config, plan);
  const bool has_both_precisions = mixed && !stays_single;
  const double planes_at_once = std::min(double(threads), double(box.y));
  const double layers = is_fused ? share.layers : share.slab;
  const double work = stays_single ? full.work / 2 : full.work;
  estimate.work += resident_bytes(work * layers / double(box.z)) + resident_bytes(full.scratch) * planes_at_once;
  if (ranks > 1) estimate.work += work / double(box.y) * PlaneExchange::batches_held * threads;
  estimate.work *= plan.concurrent_solves;
  // Each convolution's tiles, twiddles and plans count for a needle. Ours are short but along z.
  constexpr double bytes_along_line = 200;
  const auto lines = double(is_fused ? box.z : box.x + box.y + box.z);
  estimate.host += bytes_along_line * lines * (circulants + (has_both_precisions ? 2 : 1));
  estimate.vectors *= plan.concurrent_solves;
  estimate.tensors = iterating + (has_both_precisions ? interaction : 0) + (wanted.needs_forces() ? interaction : 0);
  if (has_both_precisions && config.solver.save_memory) {
    // The iterations and the check in full precision never hold memory together.
    const double checking = checked_vectors * vector;
    estimate.tensors = std::max(iterating + estimate.vectors, interaction + checking) - estimate.vectors;
  }
  if (plan.cell) {
    const auto [held, set_up] = periodic_tensor_bytes(periodic_setting(plan));
    estimate.host += held + std::max(0.0, set_up - estimate.solver());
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

/// Beyond the solver's last vectors: the copies that results by voxel are worked out from, and their arrays.
double voxel_result_bytes(const WantedResults& wanted, double vector) {
  const double stored = int(wanted.incident_field) + int(wanted.internal_field) + int(wanted.dipoles);
  const double copies = wanted.by_domain || wanted.torque || wanted.forces ? 3 : 0;
  return vector * (stored + copies + (wanted.stores_voxels() ? 0.5 : 0));  // the last for the positions
}

/// With the tables of observables/pixel_sums.cpp, which have a node for each wavevector in the aperture.
double image_bytes(const Config& config, const Plan& plan) {
  const ImageRequest& image = config.wanted.image;
  if (!image.kind) return 0;
  const auto pixels = double(image.pixels.value_or(0)), lights = double(plan.polarizations.size());
  constexpr double oversampling = 1.5, entry_bytes = 4 * sizeof(float), pupil_bytes_for_node = 100;
  const double nodes = 2 * oversampling * pixels * image.pixel.value_or(0) * image.aperture /
                       (config.light.wavelength * config.light.host_index);
  const double tables = entry_bytes * nodes * (pixels + nodes) + pupil_bytes_for_node * square(nodes);
  const double results = result_bytes(config, plan).rest;
  return std::max(results, tables + results * lights / (lights + 2));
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

bool stays_in_single_precision(const Config& config, const Plan& plan) {
  const WantedResults& wanted = config.wanted;
  if (wanted.needs_forces() || !wanted.near_field.points.empty() || config.has_many_solves()) return false;
  const SolverStage& stage = plan.solver.stages.front();
  return config.hardware.fft == FftKind::fused &&
         stage.check_precision(expected_amplification(plan.particle), plan.solver.tolerance) == Precision::fp32;
}

double excited_share(const Config& config, const Plan& plan) {
  double share = config.has_many_solves() ? 1 : 0;
  for (const Polarization polarization : plan.polarizations) {
    const Parity parity = field_parity(config, plan.particle, plan.frame, polarization);
    share = std::max(share, (parity.x == 0 ? 1 : 0.5) * (parity.y == 0 ? 1 : 0.5));
  }
  return share;
}

MemoryEstimate estimate_memory(const Config& config, const Plan& plan, std::span<const double> layer_counts, int ranks,
                               int threads) {
  MemoryEstimate estimate = solve_memory(config, plan, layer_counts, ranks, threads);
  // By the time of the far and near fields the solver has given back all but a few of its vectors.
  const double vectors = sizeof(CVec3) * largest_share(layer_counts, ranks).voxels * plan.concurrent_solves;
  const double kept = checked_vectors * vectors;
  const double freed = config.hardware.backend == BackendKind::opencl ? 0 : std::max(0.0, estimate.vectors - kept);
  const double spare = memory_limit(ranks).bytes - estimate.total() + freed;
  const double near = config.wanted.near_field.points.empty() ? 0 : near_field_bytes(config, plan, spare);
  estimate.host += std::max({freed, far_field_bytes(config, plan), near, image_bytes(config, plan),
                             voxel_result_bytes(config.wanted, vectors)}) -
                   freed;
  if (config.wanted.gradient) estimate.host += gradient_bytes(config, plan) / ranks;
  const bool solves_on_host = config.hardware.backend != BackendKind::opencl;
  estimate.host += many_results_bytes(config, plan, solves_on_host ? estimate.solver() : 0);
  return estimate;
}

double least_memory(const Config& config, const Grid& grid) {
  return config.particle.shape.cells && grid.jagged == 1 ? 0 : 2 * 6 * 8 * cell_count(grid.box);
}

}  // namespace aureole
