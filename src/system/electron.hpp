// A fast electron on a straight path. Its field is in units of e/c, so that its cross sections have no dimension:
// Garcia de Abajo, Rev. Mod. Phys. 82, 209 (2010).
//
// A point charge's field is too sharp for any grid. The charge is spread over a Gaussian about one voxel wide, which
// changes nothing at a few voxels from the path and makes results smooth in its place. Within a material the sharper
// part of the field loses energy as in the bulk, and that is added by its formula.
#pragma once

#include "system/problem.hpp"

namespace aureole {

/// What depends on the distance from the path alone, in lattice units.
class ElectronProfile {
 public:
  explicit ElectronProfile(const Problem& problem);

  /// At the offset R from the path's point z, the field is cis(wavenumber z) (i along e_z + across R).
  struct Value {
    double along, across;
    double density;  ///< Of the charge, for each unit of area.
  };
  Value at(double distance) const;
  double wavenumber() const { return wavenumber_; }

 private:
  double wavenumber_, gamma_, amplitude_;
};

/// By the point in lattice units. The path goes through the frame's centre, in its direction.
std::function<CVec3(const Vec3&)> electron_field(const Problem& problem, const Frame& frame);

/// By domain, what those sharper parts add to Cabs and Cext. Empty for any other beam. Collective.
std::vector<double> bulk_losses(const Problem& problem, const Frame& frame);
/// What one voxel of each of this rank's materials adds to their sum, for each unit of the charge's density in it.
std::vector<double> bulk_loss_by_material(const Problem& problem, const Frame& frame);

}  // namespace aureole
