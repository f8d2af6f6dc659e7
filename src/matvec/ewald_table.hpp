// The fields of a point dipole and of all its periodic images, at whole offsets.
#pragma once

#include "matvec/wave_sums.hpp"

namespace aureole {

/// The numbers for each offset: the six of Green's tensor, then perhaps exp(ikR)/R, and then perhaps its gradient.
enum class EwaldNumbers { tensor = 6, with_scalar = 7, with_gradient = 10 };

/// Each lateral offset has those numbers for each of the offsets `zs` in turn. A dipole at zero distance is left out.
OffsetTable ewald_table(const PeriodicCell& cell, double k, const LateralOffsets& offsets, Range zs,
                        EwaldNumbers numbers, InstructionSet set, Threads& threads);

/// Calls visit(x, y, r, phase) for each offset and each image whose lateral separation r from it is within reach. The
/// phase is the image's. Calls for different y may come at the same time.
void for_near_images(const PeriodicCell& cell, const LateralOffsets& offsets, double reach, Threads& threads,
                     const std::function<void(Index, Index, const Vec3&, Complex)>& visit);

}  // namespace aureole
