#pragma once

#include "linalg/host_kernels.hpp"
#include "observables/near_point.hpp"
#include "parallel/threads.hpp"
#include "physics/substrate.hpp"

namespace aureole {

/// Dipoles over a substrate. Positions are from the particle's centre, in voxel sides.
struct DipolesOverSubstrate {
  std::vector<Vec3> positions;
  std::vector<CVec3> moments;
  Substrate substrate;
  double k;
};

/// Adds their reflected field at the points above the surface, and their transmitted field at those below. Detail finer
/// than a voxel is left out. Each rank adds a share, without communicating. Throws if a point is hundreds of
/// wavelengths away.
void add_substrate_field(const DipolesOverSubstrate& dipoles, std::span<const Vec3> points, std::span<NearField> fields,
                         const HostKernels& kernels, const Communicator& ranks, Threads& threads);

/// Roughly the memory that this takes, beside the fields.
double substrate_field_bytes(std::span<const Vec3> points, double depth);

}  // namespace aureole
