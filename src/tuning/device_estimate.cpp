#include "tuning/device_estimate.hpp"

#include "model/periodic_plan.hpp"
#include "ocl/layout.hpp"
#include "tuning/memory_estimate.hpp"
#include "tuning/solver_policy.hpp"

namespace aureole {
namespace {

/// The arrays of ocl/, in one precision.
struct ArrayBytes {
  /// The products are of a class of the planes across `folded`, or of whole fields if there are none.
  ArrayBytes(const Config& config, const Plan& plan, int ranks, Precision precision, std::span<const int> folded = {}) {
    const Particle& particle = plan.particle;
    const Voxels& voxels = particle.voxels;
    const auto number = double(complex_bytes(precision));
    vector = 3 * number * double(voxels.count);
    material_tensors = 6 * number * double(particle.indices.size() + particle.cuts.size());
    if (plan.direct_product) return;

    const auto table_of = [&](const Int3& m) {
      return 6 * number * double(m.x) * double(std::max(m.y * ceil_div(m.z, ranks), m.z * ceil_div(m.y, ranks)));
    };
    const Int3 lengths = device_lengths(tensor_box(plan));
    table = table_of(lengths);
    circulant = table_of(device_lengths(ConvolutionSpec{nullptr, precision, {}, CVec3{}}.min_lengths(voxels.box)));
    if (plan.cell) circulant = table;
    const bool mirrored = !config.has_many_solves() && config.hardware.fft == FftKind::fused &&
                          std::ranges::all_of(plan.polarizations, [&](Polarization polarization) {
                            return field_parity(config, particle, plan.frame, polarization).y != 0;
                          });
    Int3 stored{voxels.box.x, voxels.box.y, voxels.slab.size()}, branches{2, mirrored ? 1 : 2, 2};
    for (const int axis : folded) {
      stored[axis] = ceil_div(stored[axis], 2);
      branches[axis] = 1;
    }
    const ProductLayout layout(stored, stored.z, lengths, precision, branches.y * branches.z);
    // Long lines take turns through a second batch, ranks stage their planes, and clFFT has a batch of its own.
    constexpr Index least_local_bytes = 32 << 10;
    const bool takes_turns =
        branches.x == 2 && (plan.substrate ? 12 : 6) * lengths.x * complex_bytes(precision) >= least_local_bytes;
    const double batches = 1 + (takes_turns ? 1 : 0) + (ranks > 1 ? 0.5 : 0);
    const double library = config.hardware.fft == FftKind::library ? 2 * number * double(library_batch_elements) : 0;
    work = double(branches.y * layout.branch_bytes) + batches * double(layout.batch_bytes) + library;
    largest = std::max(table / 2, double(layout.branch_bytes));
  }

  double vector = 0, material_tensors = 0, table = 0, circulant = 0, work = 0, largest = 0;
};

}  // namespace

DeviceEstimate estimate_device_memory(const Config& config, const Plan& plan, int ranks, const DeviceSavings& savings) {
  const Voxels& voxels = plan.particle.voxels;
  const SolverStage& stage = plan.solver.stages.front();
  const bool mixed = stage.precision == Precision::fp32;
  const bool folds = stage.uses_folding() && !savings.doubles_on_host;
  const double excited = excited_share(config, plan);
  const bool excites_few_classes = stage.keeps_to_class || excited <= 0.25;  // as in cocr.cpp
  const bool on_classes =
      folds && excites_few_classes && config.hardware.fft == FftKind::fused && ranks == 1 && !plan.cell;
  const std::vector<int> folded = on_classes ? mirror_axes(config, plan) : std::vector<int>{};
  const ArrayBytes iterated(config, plan, ranks, stage.precision, folded);
  ArrayBytes full(config, plan, ranks, Precision::fp64);
  if (savings.doubles_on_host) full.vector = full.material_tensors = full.table = full.work = full.largest = 0;
  if (savings.checks_in_single) {
    full.table = 0;
    full.work /= 2;
  }

  const auto systems = double(dampings_of(plan.particle).size());
  const auto media = stage.preconditioner == Preconditioner::none
                         ? std::vector<ReferenceMedium>{}
                         : reference_media(plan, stage.preconditioner, Damping::forward);
  const bool is_weighted = !media.empty() && (media.front().embedding || media.front().undamped_polarizability ||
                                              !media.front().domains.empty());
  const double interactions = plan.substrate ? 3 : 1;
  const double iteration_tables = interactions * iterated.table + systems * double(media.size()) * iterated.circulant;
  const double check_tables = interactions * full.table;
  const double kept_tables = savings.rebuilds_tables ? 0 : iteration_tables + (mixed ? check_tables : 0);
  const double rebuilt = savings.rebuilds_tables ? 1 : 0;

  // A solve has three stages, and the largest counts.
  double vectors = stage.method->vectors;
  // The driver has x and r, and classes that share a product need the whole of that.
  if (on_classes || (folds && stage.folds)) vectors = (on_classes ? 2 : 3) + excited * vectors;
  const double iterating = vectors * iterated.vector + (mixed ? full.vector : 0) + iterated.work +
                           rebuilt * iteration_tables +
                           (is_weighted ? double(media.size()) * iterated.material_tensors : 0);
  const double checked_vectors = config.solver.method != nullptr ? 3 : 2;  // a named solver checks x = b, and keeps b
  const double checking = checked_vectors * full.vector + full.work +
                          rebuilt * (savings.checks_in_single ? interactions * iterated.table : check_tables);
  const double observing =
      4 * full.vector + full.material_tensors + (config.wanted.needs_forces() ? full.table + full.work : 0);
  const double stored_beam = config.light.beam.kind == BeamKind::plane && !config.has_many_solves() ? 0 : 1;

  DeviceEstimate estimate;
  const double maps =
      double(voxels.runs.size() * sizeof(Run)) +
      sizeof(std::int32_t) * (double(voxels.box.x * voxels.box.y * voxels.slab.size()) + double(voxels.count));
  const double classes = 1 << folded.size();
  estimate.particle = kept_tables + maps + (on_classes ? maps / classes : 0);
  estimate.each_solve = std::max({iterating, checking, observing}) + (stored_beam + systems - 1) * full.vector +
                        systems * (full.material_tensors + (mixed ? iterated.material_tensors : 0));
  estimate.largest_array = std::max({iterated.largest, iterated.vector, full.largest, full.vector});
  estimate.each_column = full.vector + 4 * iterated.vector + iterated.work + full.material_tensors;
  return estimate;
}

}  // namespace aureole
