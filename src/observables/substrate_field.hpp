#pragma once

#include "linalg/host_kernels.hpp"
#include "observables/near_point.hpp"
#include "parallel/threads.hpp"
#include "physics/stack.hpp"

namespace aureole {

/// Dipoles in a stack's own medium. Positions are from the particle's centre, in voxel sides.
struct DipolesOverSubstrate {
  std::vector<Vec3> positions;
  std::vector<CVec3> moments;
  Stack stack;
  double k;
};

/// Adds their reflected field at the points in that medium, and their transmitted field at the others. Detail finer
/// than a voxel is left out. Each rank adds a share, without communicating. Throws if a point is hundreds of
/// wavelengths away.
void add_substrate_field(const DipolesOverSubstrate& dipoles, std::span<const Vec3> points, std::span<NearField> fields,
                         const HostKernels& kernels, const Communicator& ranks, Threads& threads);

/// Roughly the memory that this takes, beside the fields.
double substrate_field_bytes(std::span<const Vec3> points, const Stack& stack);

}  // namespace aureole
