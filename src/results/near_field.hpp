#pragma once

#include "observables/direct_field.hpp"
#include "results/adjoint.hpp"

namespace aureole {

/// The points of the near field in voxel sides, and how the voxels' direct field is found there.
std::vector<Vec3> field_points(const Problem& problem);
DirectFieldSetting direct_field_setting(const Problem& problem);

/// Of E, H, E2 and H2.
void adjoint_of_near_field(Adjoint& adjoint);

}  // namespace aureole
