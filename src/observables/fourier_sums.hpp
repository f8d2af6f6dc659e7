#pragma once

#include <span>
#include <vector>

#include "linalg/host_kernels.hpp"
#include "linalg/space.hpp"
#include "parallel/context.hpp"
#include "shapes/voxels.hpp"

namespace aureole {

/// Where a particle's vectors live, for those who sum over them.
struct Sampling {
  Context context;
  Space& space;
  const Voxels& voxels;
  Vec3 sides;
  const HostKernels& kernels;
};

/// For each wavevector q, the sum over all ranks' voxels of x exp(i q . r), to about 1e-13 of the sum of magnitudes.
///
/// The exponential separates by axis. Along each, the sum is taken at the few distinct components of q, or on a coarse
/// grid of them from which the rest are interpolated; so the cost per wavevector does not grow with the particle.
std::vector<CVec3> fourier_sums(const Sampling& sampling, const Vector& x, std::span<const CVec3> wavevectors);

/// The transpose: adds the waves to a field at this rank's voxels, as accurately and by the same separation.
void add_waves(const Sampling& sampling, std::span<const PlaneWave> waves, std::span<CVec3> field);

/// A plane wave's factors along the axes of the box.
SeparableField separate(const PlaneWave& wave, const Voxels& voxels, const Vec3& sides);

}  // namespace aureole
