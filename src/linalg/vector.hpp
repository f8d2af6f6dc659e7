#pragma once

#include <memory>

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

/// A linear map on vectors of one precision.
class Operator {
 public:
  virtual ~Operator() = default;
  /// y = A x, for distinct x and y.
  virtual void apply(const Vector& x, Vector& y) = 0;
};

}  // namespace aureole
