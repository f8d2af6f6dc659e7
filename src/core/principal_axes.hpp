#pragma once

#include "core/types.hpp"

namespace aureole {

/// The eigenvalues of a real symmetric tensor, ascending, and a unit vector for each.
struct PrincipalAxes {
  /// The tensor is given by rows.
  explicit PrincipalAxes(std::array<double, 9> tensor);

  std::array<double, 3> values{};
  std::array<Vec3, 3> axes;
};

}  // namespace aureole
