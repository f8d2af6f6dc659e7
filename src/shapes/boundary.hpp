// Voxels that a surface cuts, found from the shape's domain_at alone.
#pragma once

#include "shapes/voxelize.hpp"

namespace aureole {

struct CutVoxel {
  struct Share {
    int domain = outside;
    double fraction = 0;
  };
  std::array<Share, 4> shares;  ///< By descending fraction.
  Vec3 normal;

  double filled() const;
  /// The domain that has most of it, from 1.
  int main_domain() const { return beside(outside); }
  /// The largest of the others.
  int beside(int domain) const { return shares[shares[0].domain == domain ? 1 : 0].domain; }
};

/// Every voxel that the shape reaches into. Each call replaces `cuts`, whose entry i is material shape.domains + i.
/// The arguments must outlive the source.
LayerSource smooth_boundary(const Shape& shape, const Grid& grid, Threads& threads, std::vector<CutVoxel>& cuts);

}  // namespace aureole
