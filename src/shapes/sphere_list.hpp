// Aggregates of spheres.
#pragma once

#include "shapes/shape.hpp"

namespace aureole {

struct Ball {
  Vec3 centre;
  double radius;
  int domain = 1;
};

/// What is wrong with it, if anything.
std::optional<std::string> fault_of(const Ball& ball);

/// The union of the balls, in any order and in the user's units. `source` names them in errors.
Shape sphere_aggregate(std::vector<Ball> balls, const std::string& source);

}  // namespace aureole
