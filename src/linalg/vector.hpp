#pragma once

#include <memory>
#include <vector>

#include "core/types.hpp"

namespace aureole {

/// Memory that only the space which made it knows how to reach.
class Storage {
 public:
  virtual ~Storage() = default;
};

/// Three interleaved complex components for each occupied voxel, in file order.
struct Vector {
  Precision precision = Precision::fp64;
  std::unique_ptr<Storage> storage;
};

/// A symmetric 3x3 block for each voxel, chosen by its material.
struct MaterialTensors {
  std::unique_ptr<Storage> storage;
};

/// Vectors of one precision, as the columns of a matrix.
using Block = std::vector<Vector>;

class Folding;

/// A linear map on vectors of one precision. Its argument and its result are always distinct.
class Operator {
 public:
  virtual ~Operator() = default;
  /// y = A x.
  virtual void apply(const Vector& x, Vector& y) = 0;
  /// Y = A X.
  virtual void apply_block(const Block& x, Block& y) {
    for (std::size_t j = 0; j < x.size(); ++j) apply(x[j], y[j]);
  }
  /// y = A^T x, not conjugated.
  virtual void apply_transposed(const Vector& x, Vector& y) = 0;
  /// Whether A = A^T, which reciprocity gives and most of the solvers rest on.
  virtual bool is_symmetric() const = 0;
  /// The same map on the vectors of one class, at that class's share of the cost. Null if it has no such form.
  virtual std::unique_ptr<Operator> on_class(Folding& /*folding*/, int /*number*/) { return nullptr; }
};

class SymmetricOperator : public Operator {
 public:
  void apply_transposed(const Vector& x, Vector& y) final { apply(x, y); }
  bool is_symmetric() const final { return true; }
};

}  // namespace aureole
