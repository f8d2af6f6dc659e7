#pragma once

#include <vector>

#include "shapes/voxelize.hpp"

namespace aureole {

struct GranuleRequest {
  double volume_fraction;
  double diameter;
  int domain = 1;
};

/// Equal spheres dropped at random into one domain, sharing no voxel. Lengths are in voxel sides.
class Granules {
 public:
  /// `exact_fraction` shrinks the diameter so that a whole number of spheres has the volume asked for.
  Granules(const Int3& box, const LayerSource& host, const GranuleRequest& request, bool exact_fraction,
           std::uint64_t seed);

  /// Gives the granules' voxels among the host's runs this material.
  std::vector<Run> carve(std::span<const Run> host, int material) const;

  double diameter() const { return diameter_; }
  /// From the centre of the box.
  const std::vector<Vec3>& centres() const { return centres_; }

 private:
  bool try_place(const Vec3& centre);
  Index bit(const Int3& cell) const { return (cell.z * box_.y + cell.y) * box_.x + cell.x; }

  Int3 box_;
  int host_material_;
  double diameter_;
  std::vector<bool> vacant_;  // a bit per cell: in the host domain and in no granule
  std::vector<Vec3> centres_;
};

}  // namespace aureole
