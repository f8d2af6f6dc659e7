#include "observables/lattice_map.hpp"

#include "linalg/host_space.hpp"
#include "physics/green.hpp"
#include "shapes/voxelize.hpp"

namespace aureole {
namespace {

Voxels whole_box(const Int3& box, Communicator& alone) {
  std::vector<Run> rows;
  for (Index i = 0; i < box.y * box.z; ++i) rows.push_back({0, int(i % box.y), int(i / box.y), int(box.x), 0});
  return distribute(box, [&](Range) { return rows; }, alone);
}

}  // namespace

LatticeMap::LatticeMap(const Int3& box, const Lattice& lattice, const InteractionModel& model, InstructionSet set,
                       Threads& threads)
    : lattice_(lattice),
      threads_(threads),
      cells_(whole_box(box, alone_)),
      backend_(make_host_backend({alone_, threads, timer_}, cells_, set, FftKind::fused)),
      dipoles_(backend_->space().make(Precision::fp32)),
      field_(backend_->space().make(Precision::fp32)) {
  Tensor tensor(make_interaction(model, lattice), lattice);
  interaction_ = backend_->convolution({&tensor, Precision::fp32});
}

std::span<std::complex<float>> LatticeMap::values_of(const Vector& x) const {
  return {reinterpret_cast<std::complex<float>*>(host_data(x)), std::size_t(3 * cells_.count)};
}

void LatticeMap::set_dipoles(std::span<const VoxelDipole> sources) {
  const auto values = values_of(dipoles_);
  std::ranges::fill(values, 0);
  const Region box{{}, cells_.box};
  for (const VoxelDipole& source : sources) {
    for (int axis = 0; axis < 3; ++axis)
      values[3 * box.number(source.cell) + axis] = std::complex<float>(source.dipole[axis]);
  }
}

LatticeMap::Field LatticeMap::electric() {
  interaction_->apply(dipoles_, field_, 1, nullptr);
  return values_of(field_);
}

/// H = -ik curl of the sum of P exp(ikR)/R.
LatticeMap::Field LatticeMap::magnetic() {
  if (!slope_.storage) slope_ = backend_->space().make(Precision::fp32);
  const auto field = values_of(field_), slope = values_of(slope_);
  std::ranges::fill(field, 0);
  for (int axis = 0; axis < 3; ++axis) {
    if (!slopes_.at(axis)) {
      const auto derivative = [k = lattice_.k, axis](const Vec3& r) {
        return Sym3::scalar(r[axis] * spherical_wave_derivatives<2>(k, length(r))[1]);
      };
      Tensor tensor({derivative}, lattice_, axis);
      slopes_.at(axis) = backend_->convolution({&tensor, Precision::fp32});
    }
    slopes_.at(axis)->apply(dipoles_, slope_, Complex{0, -lattice_.k}, nullptr);
    const int next = (axis + 1) % 3, last = (axis + 2) % 3;
    threads_.for_ranges(cells_.count, 1 << 14, [&](Range part) {
      for (Index i = 3 * part.begin; i < 3 * part.end; i += 3) {
        field[i + last] += slope[i + next];
        field[i + next] -= slope[i + last];
      }
    });
  }
  return field;
}

}  // namespace aureole
