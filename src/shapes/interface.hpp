#pragma once

#include "shapes/boundary.hpp"

namespace aureole {

/// Where one domain meets another, or the outside, in voxels that are cut at a slant.
struct Interface {
  int domain, beside;
  double balance, mirrored_balance;

  /// A weight for a voxel with this fraction of the domain: positive where half full, negative where nearly full, and
  /// of zero sum. It vanishes on faces along the grid, where all voxels are alike and nothing could cancel.
  double profile(double fraction, const Vec3& normal) const;
  /// The same, but negative where nearly empty.
  double mirrored_profile(double fraction, const Vec3& normal) const;
};

/// Over all ranks.
std::vector<Interface> find_interfaces(std::span<const CutVoxel> cuts, int domains, Communicator& ranks);

}  // namespace aureole
