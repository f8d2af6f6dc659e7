#pragma once

#include <map>

#include "shapes/shape.hpp"

namespace aureole {

/// The axes of DDSCAT's dielectric frame, from its angles in radians: Draine & Flatau's user guide, Eqs. (117) to
/// (119).
Axes dielectric_frame(double theta, double phi, double beta);

/// Gives a domain to each distinct crystal: three materials, along three axes.
class CrystalDomains {
 public:
  /// The materials count from 0, and the domains from 1. The axes do not matter if the materials are one.
  int domain_of(const AxisMaterials& materials, const Axes& axes = unturned);
  bool has_anisotropy() const;
  /// Sets the shape's domains, with their materials and axes.
  void describe(Shape& shape) const;

 private:
  std::map<std::pair<AxisMaterials, std::array<double, 6>>, int> numbers_;
  std::vector<AxisMaterials> materials_;
  std::vector<Axes> axes_;
};

}  // namespace aureole
