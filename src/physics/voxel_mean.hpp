// Green's tensor averaged over the source voxel.
#pragma once

#include <vector>

#include "physics/gauss_rule.hpp"
#include "physics/lattice.hpp"

namespace aureole {

/// The mean to second order in k and in the voxel's sides, in closed form.
Sym3 second_order_voxel_mean(const Lattice& lattice, const Vec3& r);

/// The mean to a relative tolerance, by a product Gauss rule whose order depends on the distance. Close to the voxel
/// the singular terms are integrated in closed form and the rule sees only the rest.
class VoxelMean {
 public:
  VoxelMean(const Lattice& lattice, double tolerance);
  Sym3 operator()(const Vec3& r) const;

 private:
  Lattice lattice_;
  double digits_;  // -ln of the error allowed to each axis
  Int3 wave_order_;
  std::vector<std::vector<Node>> rules_;
};

}  // namespace aureole
