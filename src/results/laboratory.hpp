// A solved particle as an instrument sees it, along the laboratory's axes. Lengths are in voxel sides.
#pragma once

#include "physics/direction_rule.hpp"
#include "system/solution.hpp"

namespace aureole {

class Adjoint;

class LaboratoryView {
 public:
  explicit LaboratoryView(const Solution& solution);

  /// A vector of the particle's frame, by its components in the laboratory.
  template <class T>
  Triple<T> components(const Triple<T>& v) const {
    return {dot(v, axes_[0]), dot(v, axes_[1]), dot(v, axes_[2])};
  }
  /// The inverse of that.
  template <class T>
  Triple<T> in_particle(const Triple<T>& v) const {
    return v.x * axes_[0] + v.y * axes_[1] + v.z * axes_[2];
  }
  /// The solution's light.
  Frame light() const;

  /// The scattering amplitude; with `total` an emitter's own light is added. Collective.
  std::vector<CVec3> amplitudes(std::span<const Vec3> directions, bool total) const;
  /// The power for each solid angle, as an area in the user's units. Collective.
  std::vector<double> intensities(std::span<const Vec3> directions, bool total) const;
  /// Adds their weighted sum to an adjoint's. Collective.
  void add_intensities(Adjoint& adjoint, SphereNodes nodes, bool total) const;
  /// How far the dipoles, an emitter and their images are from the particle's centre.
  Reach reach() const;
  /// The power of an emitter in the free medium, as an area in the user's units.
  double free_power() const;

 private:
  const Solution& solution_;
  std::array<Vec3, 3> axes_;  // the laboratory's, in the particle's frame
};

}  // namespace aureole
