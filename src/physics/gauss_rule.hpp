#pragma once

#include <vector>

#include "core/types.hpp"

namespace aureole {

struct Node {
  double point, weight;
};

/// Gauss-Legendre nodes for the mean over [-1/2, 1/2], ascending.
std::vector<Node> gauss_rule(int order);

struct SphereNodes {
  std::vector<Vec3> directions;
  std::vector<double> weights;  ///< They add up to 4 pi.
};

/// A product rule that integrates spherical harmonics exactly up to this degree.
SphereNodes sphere_rule(int top);

}  // namespace aureole
