// A body that touches a dielectric should meet its static image as it would meet more of its own voxels.
#pragma once

#include "model/plan.hpp"
#include "physics/lattice_green.hpp"
#include "physics/stack.hpp"

namespace aureole {

/// By the lateral offset in cells, which must not be negative, and the sum of two layers' numbers.
using CellReflection = std::function<Sym3(const Int3&)>;

/// Adds (1 - eps)/(1 + eps) times the lattice's static tensor less the point dipole's, at the mirrored offset. That
/// needs a floor on the lowest face of the box, with at least a voxel of one medium under it; otherwise, and without a
/// lattice, the reflection stays as it is.
CellReflection with_lattice_image(CellReflection reflection, const Plan& plan, const Stack& stack, LatticeGreen* green,
                                  Threads& threads);

}  // namespace aureole
