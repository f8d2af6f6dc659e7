#pragma once

#include <memory>

#include "shapes/shape.hpp"

namespace aureole {

/// A function that is known at the nodes of a lattice, and linear between them.
struct SampledField {
  Int3 counts;                ///< At least two along each axis.
  Vec3 low, high;             ///< The first node and the last.
  std::vector<float> values;  ///< With x fastest.

  Index number(const Int3& node) const { return (node.z * counts.y + node.y) * counts.x + node.x; }
  Vec3 position(const Int3& node) const;
  /// Beyond the lattice, the value at its nearest point.
  double at(const Vec3& point) const;
};

/// The body where the field is at most `level`, in the field's coordinates and in the lattice's box.
Shape below_level(const std::shared_ptr<const SampledField>& field, double level);

/// The body where a function, such as a signed distance, is not positive. It must lie within the lattice.
Shape implicit_body(SampledField field);

/// Calls visit(cell) for each cell of a box, with x fastest.
void for_each_cell(const Int3& counts, auto visit) {
  for (Index z = 0; z < counts.z; ++z) {
    for (Index y = 0; y < counts.y; ++y) {
      for (Index x = 0; x < counts.x; ++x) visit(Int3{x, y, z});
    }
  }
}

}  // namespace aureole
