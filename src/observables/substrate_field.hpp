#pragma once

#include "linalg/host_kernels.hpp"
#include "observables/near_point.hpp"
#include "parallel/context.hpp"
#include "physics/substrate.hpp"

namespace aureole {

/// Dipoles over a substrate. Positions are from the particle's centre, in voxel sides.
struct DipolesOverSubstrate {
  std::vector<Vec3> positions;
  std::vector<CVec3> moments;
  Substrate substrate;
  double k;
};

/// Their reflected field at the points above the surface, and their transmitted field at those below. Detail finer than
/// a voxel is left out. Collective. Throws if a point is hundreds of wavelengths away.
std::vector<NearField> substrate_field(const DipolesOverSubstrate& dipoles, std::span<const Vec3> points,
                                       const HostKernels& kernels, const Context& context);

}  // namespace aureole
