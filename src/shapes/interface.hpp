#pragma once

#include "parallel/communicator.hpp"
#include "shapes/cut_voxel.hpp"

namespace aureole {

/// Where one domain meets another, or the outside, in cut voxels.
struct Interface {
  int domain, beside;
  double balance = 0, mirrored_balance = 0;  ///< Zero if it has too few slanted voxels to be balanced.

  /// A weight for a voxel with this fraction of the domain: positive where half full, negative where nearly full, and
  /// of zero sum. On faces along the grid all voxels are alike and nothing could cancel: there it peaks at `on_flats`.
  double profile(double fraction, const Facing& facing, double on_flats) const;
  /// The same, but negative where nearly empty.
  double mirrored_profile(double fraction, const Facing& facing, double on_flats) const;
};

/// Over all ranks. Material `domains` + i of the runs is cuts[i].
std::vector<Interface> find_interfaces(std::span<const Run> runs, std::span<const CutVoxel> cuts, int domains,
                                       Communicator& ranks);

}  // namespace aureole
