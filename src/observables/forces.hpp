#pragma once

#include <functional>
#include <memory>

#include "linalg/space.hpp"
#include "matvec/convolution.hpp"

namespace aureole {

/// Radiation forces: Hoekstra et al., J. Opt. Soc. Am. A 18, 1944 (2001).
struct Forces {
  Vec3 incident, scattered;  ///< The totals due to the incident field and to the other voxels.
  std::vector<Vec3> by_voxel;
};

/// Component nu of the force on a dipole is Re(conj(P) . dE/dr_nu)/2. The dipoles' own part of dE/dr_nu is a
/// convolution with the derivative of the point-dipole tensor, and of what a substrate returns.
Forces radiation_forces(Space& space, const std::function<std::shared_ptr<Convolution>(int axis)>& derivative,
                        const Vector& dipoles, const std::function<Vector(int axis)>& incident_gradient, bool by_voxel);

}  // namespace aureole
