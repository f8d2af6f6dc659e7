#pragma once

#include "shapes/boundary.hpp"

namespace aureole {

/// Where one domain meets another, or the outside, in cut voxels.
struct Interface {
  int domain, beside;
  double balance = 0, mirrored_balance = 0;  ///< Zero if it has too few slanted voxels to be balanced.

  /// A weight for a voxel with this fraction of the domain: positive where half full, negative where nearly full, and
  /// of zero sum. On faces along the grid all voxels are alike and nothing could cancel: there it peaks at `on_flats`.
  double profile(double fraction, const Vec3& normal, double on_flats) const;
  /// The same, but negative where nearly empty.
  double mirrored_profile(double fraction, const Vec3& normal, double on_flats) const;
};

/// Over all ranks.
std::vector<Interface> find_interfaces(std::span<const CutVoxel> cuts, int domains, Communicator& ranks);

}  // namespace aureole
