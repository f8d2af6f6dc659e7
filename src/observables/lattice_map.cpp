// H = -ik curl A, where A is the sum of P exp(ikR)/R. Each derivative of A is a convolution of its own.
#include "observables/lattice_map.hpp"

#include "linalg/host_space.hpp"
#include "matvec/backend.hpp"
#include "observables/periodic_sums.hpp"
#include "physics/green.hpp"
#include "shapes/voxelize.hpp"

namespace aureole {
namespace {

using MapValue = std::complex<float>;

Voxels whole_box(const Int3& box, Communicator& alone) {
  std::vector<Run> rows;
  rows.reserve(box.y * box.z);
  for (Index i = 0; i < box.y * box.z; ++i) rows.push_back({0, int(i % box.y), int(i / box.y), int(box.x), 0});
  return distribute(box, [&](Range) { return rows; }, alone);
}

/// Adds the part of a curl that a vector field's derivative along one axis gives.
void add_to_curl(std::span<const MapValue> slope, int axis, std::span<MapValue> curl, Threads& threads) {
  const int next = (axis + 1) % 3, last = (axis + 2) % 3;
  constexpr Index cells_in_task = 1 << 14;
  threads.for_ranges(std::ssize(curl) / 3, cells_in_task, [&](Range part) {
    for (Index i = 3 * part.begin; i < 3 * part.end; i += 3) {
      curl[i + last] += slope[i + next];
      curl[i + next] -= slope[i + last];
    }
  });
}

/// By the solver's convolution, on the whole region.
class IsolatedMap final : public LatticeMap {
 public:
  IsolatedMap(const SourceLattice& from, const Region& region, const InteractionModel& model, Threads& threads)
      : lattice_(from.lattice),
        region_(region),
        threads_(threads),
        cells_(whole_box(region.size(), alone_)),
        backend_(make_host_backend({alone_, threads, timer_}, cells_, from.instruction_set, FftKind::fused)),
        dipoles_(backend_->space().make(Precision::fp32)),
        field_(backend_->space().make(Precision::fp32)) {
    Tensor tensor(make_interaction(model, lattice_), lattice_);
    interaction_ = backend_->convolution({&tensor, Precision::fp32});
  }

  void set_dipoles(std::span<const VoxelDipole> sources) override {
    const std::span<MapValue> values = values_of(dipoles_);
    std::ranges::fill(values, MapValue{});
    for (const VoxelDipole& source : sources) {
      for (int axis = 0; axis < 3; ++axis)
        values[3 * region_.number(source.cell) + axis] = MapValue(source.dipole[axis]);
    }
  }

  Field electric() override {
    interaction_->apply(dipoles_, field_, 1, nullptr);
    return values_of(field_);
  }

  Field magnetic() override {
    if (!slope_.storage) prepare_slopes();
    std::ranges::fill(values_of(field_), MapValue{});
    for (int axis = 0; axis < 3; ++axis) {
      slopes_.at(axis)->apply(dipoles_, slope_, Complex{0, -lattice_.k}, nullptr);
      add_to_curl(values_of(slope_), axis, values_of(field_), threads_);
    }
    return values_of(field_);
  }

 private:
  std::span<MapValue> values_of(const Vector& x) const {
    return {host_data<MapValue>(x), std::size_t(3 * cells_.count)};
  }

  void prepare_slopes() {
    slope_ = backend_->space().make(Precision::fp32);
    for (int axis = 0; axis < 3; ++axis) {
      const auto derivative = [k = lattice_.k, axis](const Vec3& r) {
        return Sym3::scalar(r[axis] * spherical_wave_derivatives<2>(k, length(r))[1]);
      };
      Tensor tensor({derivative}, lattice_, axis);
      slopes_.at(axis) = backend_->convolution({&tensor, Precision::fp32});
    }
  }

  Lattice lattice_;
  Region region_;
  Threads& threads_;
  Communicator alone_;
  PhaseTimer timer_;  // of its own, as the phases of one rank would not be collective
  Voxels cells_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Convolution> interaction_;
  std::array<std::unique_ptr<Convolution>, 3> slopes_;
  Vector dipoles_, field_, slope_;
};

/// The sums over images have no mirror planes, and so need the general convolution.
class PeriodicMap final : public LatticeMap {
 public:
  PeriodicMap(const SourceLattice& from, const Region& region, const PeriodicCell& cell, Threads& threads)
      : from_(from),
        region_(region),
        threads_(threads),
        kernels_(cell, from, region, EwaldNumbers::with_gradient, threads) {}

  void set_dipoles(std::span<const VoxelDipole> sources) override { sources_ = sources; }

  Field electric() override {
    field_ = flattened(sums(PeriodicKernels::scalar).field, 1);
    return field_;
  }

  Field magnetic() override {
    field_.assign(3 * Index(cell_count(region_.size())), {});
    for (int axis = 0; axis < 3; ++axis)
      add_to_curl(flattened(sums(PeriodicKernels::gradient + axis).potential, {0, -from_.lattice.k}), axis, field_,
                  threads_);
    return field_;
  }

 private:
  LatticeSums sums(Index number) const {
    return sums_by_blocks(from_, sources_, region_, from_.box, threads_, kernels_.with(number));
  }

  static std::vector<MapValue> flattened(const std::vector<CVec3>& vectors, Complex factor) {
    std::vector<MapValue> values;
    values.reserve(3 * vectors.size());
    for (const CVec3& vector : vectors) {
      for (int axis = 0; axis < 3; ++axis) values.emplace_back(factor * vector[axis]);
    }
    return values;
  }

  SourceLattice from_;
  Region region_;
  Threads& threads_;
  PeriodicKernels kernels_;
  std::span<const VoxelDipole> sources_;
  std::vector<MapValue> field_;
};

}  // namespace

std::unique_ptr<LatticeMap> make_lattice_map(const SourceLattice& from, const Region& region,
                                             const InteractionModel& model, Threads& threads) {
  return std::make_unique<IsolatedMap>(from, region, model, threads);
}

std::unique_ptr<LatticeMap> make_lattice_map(const SourceLattice& from, const Region& region, const PeriodicCell& cell,
                                             Threads& threads) {
  return std::make_unique<PeriodicMap>(from, region, cell, threads);
}

}  // namespace aureole
