#pragma once

#include "linalg/space.hpp"
#include "model/voxel_polarizability.hpp"

namespace aureole {

/// Multiplies each voxel's value by its material's matrix. The back ends keep symmetric ones, so any other is taken as
/// B = S + D T, with S and T symmetric and D = diag(1, 0, -1).
class VoxelOperator {
 public:
  VoxelOperator(Space& space, MaterialMatrices matrices, Precision precision);

  /// y = addend + factor * B x. Any of the vectors may be the same; the addend may be null.
  void multiply(const Vector& x, Vector& y, double factor, const Vector* addend) const;
  /// The same with B^T.
  void multiply_transposed(const Vector& x, Vector& y, double factor, const Vector* addend) const;
  /// A symmetric B on the vectors of a class, whose space has the same materials.
  void multiply_in(Space& space, const Vector& x, Vector& y, double factor, const Vector* addend) const {
    &space == &space_ ? multiply(x, y, factor, addend) : space.multiply(s_, x, y, factor, addend);
  }

 private:
  void multiply_through(const MaterialTensors& first, const MaterialTensors& second, const Vector& x, Vector& y,
                        double factor, const Vector* addend) const;

  Space& space_;
  MaterialTensors s_, t_, d_;
  mutable Vector scratch_;  // only if there is a T
};

}  // namespace aureole
