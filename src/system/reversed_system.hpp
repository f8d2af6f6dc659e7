#pragma once

#include "solvers/driver.hpp"

namespace aureole {

/// J A x = J b, for a periodic target under oblique light. J mirrors a field in the planes across the Bloch vector.
/// Where the cell has those mirrors, the transpose of A is J A J. So J A is symmetric, and with P J as its
/// preconditioner a symmetric method has the spectrum of P A to work on.
class ReversedSystem final : public LinearSystem {
 public:
  /// `mirrors` folds across those planes. Both arguments must outlive this.
  ReversedSystem(LinearSystem& system, Folding& mirrors) : system_(system), mirrors_(mirrors) {}

  Space& space() override { return system_.space(); }
  Vector right_side() override;
  std::unique_ptr<Operator> matrix(Precision precision) override;
  std::unique_ptr<Operator> preconditioner(Preconditioner kind, Precision precision) override;
  std::unique_ptr<Operator> plain_preconditioner(Precision precision) override;
  Folding* folding() override { return system_.folding(); }
  void distrust_symmetry() override { system_.distrust_symmetry(); }

 private:
  LinearSystem& system_;
  Folding& mirrors_;
};

}  // namespace aureole
