// Krylov methods, each written once against Space.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "linalg/folding.hpp"

namespace aureole {

/// What a method works on. It may use r as it likes.
struct Krylov {
  Space& space;
  Operator& matrix;
  Operator* preconditioner;  ///< May be null.
  Vector& x;
  Vector& r;                   ///< b - A x on entry.
  double enough2;              ///< A squared residual norm at which a step may end early.
  Folding* folding = nullptr;  ///< Classes that neither operator couples, for a method that can use them.

  Vector make() const { return space.make(r.precision); }
  Vector zero() const { return space.clone({}, r.precision); }
  /// Whether there is a folding, and both operators can work on its classes where they lie.
  bool takes_classes() const {
    const auto takes = [&](Operator* op) { return op == nullptr || op->on_class(*folding, 0) != nullptr; };
    return folding != nullptr && takes(&matrix) && takes(preconditioner);
  }
};

struct Step {
  double norm2 = 0;            ///< Of the residual, by recurrence.
  std::string_view breakdown;  ///< The denominator that vanished, if one did.

  static Step advanced(double norm2) { return {norm2, {}}; }
  static Step broken(std::string_view denominator) { return {0, denominator}; }
};

class Method {
 public:
  virtual ~Method() = default;
  virtual Step step() = 0;
  /// Brings x up to date, if the steps do not.
  virtual void settle() {}
};

/// How a method takes a preconditioner P.
enum class Preconditioning {
  own,         ///< In its recurrences.
  from_right,  ///< It needs no symmetry, so it can be given the matrix A P.
  none,
};

/// What a method's recurrences assume of the matrix and the preconditioner.
enum class Matrices { symmetric, any };

struct MethodEntry {
  std::string_view name, help;
  int vectors;  ///< With x and r, and without a preconditioner.
  Preconditioning preconditioning;
  Index patience;  ///< Steps without a new least residual that mean it has stalled.
  std::unique_ptr<Method> (*make)(const Krylov&);
  Matrices takes = Matrices::symmetric;
};

template <class Concrete>
std::unique_ptr<Method> construct(const Krylov& krylov) {
  return std::make_unique<Concrete>(krylov);
}

/// Every method, by name.
std::span<const MethodEntry> all_methods();
const MethodEntry& method_named(std::string_view name);

/// Of a matrix and its preconditioner, which may be null.
inline bool is_symmetric(const Operator& matrix, const Operator* preconditioner) {
  return matrix.is_symmetric() && (preconditioner == nullptr || preconditioner->is_symmetric());
}

/// Whether a bilinear form is lost in the rounding of terms of size `scale`. Also true for NaN.
inline bool negligible(Complex value, double scale, double threshold = 1e-15) {
  return !(std::abs(value) > threshold * scale);
}

}  // namespace aureole
