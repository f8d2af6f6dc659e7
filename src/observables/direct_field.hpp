// The field that the voxels send straight to given points, which are in voxel sides from the centre of their box.
#pragma once

#include "observables/lattice_field.hpp"

namespace aureole {

struct DirectFieldSetting {
  Int3 box;
  LatticeField::Method method;
  bool is_sparse;  ///< Whether the box is too empty for a convolution.
  double floor;    ///< Points below this z are in a substrate, and are left out.
};

/// Adds to each point's field, and sets its place. The sources are in file order.
void add_direct_field(const DirectFieldSetting& setting, std::span<const Source> sources, std::span<const Vec3> points,
                      std::span<NearField> fields, Threads& threads);

}  // namespace aureole
