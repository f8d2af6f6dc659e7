// What a grid must resolve: the wave, the skin depth, the body's thinnest parts and gaps, and the way to near points.
#pragma once

#include "model/config.hpp"
#include "shapes/features.hpp"

namespace aureole {

struct ResolutionNeed {
  std::string feature;  ///< For messages, such as "the narrowest gap".
  double length;        ///< Its size, in units of the particle's extent along x,
  double voxels;        ///< and the fewest voxels that must span it.
  enum class Kind {
    wave,     ///< No saving of effort may cut into it.
    bulk,     ///< With fewer voxels, errors are larger and less regular.
    feature,  ///< With fewer, the grid holds another problem.
  };
  Kind kind = Kind::feature;

  /// Along x.
  double cells() const { return voxels / length; }
};

/// For a shape with a surface, whose extent along x is `extent` in the user's units.
std::vector<ResolutionNeed> resolution_needs(const Config& config, const Discretisation& discretisation,
                                             const Features& features, double extent);

}  // namespace aureole
