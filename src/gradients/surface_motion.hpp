#pragma once

#include "model/voxel_polarizability.hpp"

namespace aureole {

/// About how many voxels apart the surfaces of two whole particles are, where they are apart at all: the mean change
/// of a voxel's shares, weighted by that change. It is at most 1.
double surface_motion(const Particle& a, const Particle& b);

Mat3 matrix_of(const MaterialMatrices& matrices, Index material);

/// One voxel of a particle, which may be empty.
struct VoxelState {
  VoxelState(const Particle& particle, const MaterialMatrices& polarizabilities, const Run* run);
  Mat3 polarizability{};
  const CutVoxel* cut = nullptr;
};

/// A step of a surface is too long for its effect to be linear in a voxel's polarizability, but E along the surface and
/// D across it hardly change: Johnson et al., Phys. Rev. E 65, 066611 (2002). This is the change of the voxel's
/// exciting field that keeps them so. `depolarization` is lattice_depolarization.
CVec3 field_of_moved_surface(const VoxelState& before, const VoxelState& after, const CVec3& exciting,
                             Complex depolarization, double volume);

}  // namespace aureole
