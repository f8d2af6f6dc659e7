// Conjugate residuals for A = A^T (COCR): Sogabe & Zhang, J. Comput. Appl. Math. 199, 297 (2007), with minimal-residual
// smoothing, under which the residual never grows.
#include "solvers/method.hpp"

namespace aureole {
namespace {

/// Per step: 1 product, 1 preconditioner and 24 vector reads and writes.
class Cocr final : public Method {
 public:
  explicit Cocr(const Krylov& krylov)
      : k_(krylov), z_(k_.make()), w_(k_.make()), p_(k_.zero()), q_(k_.zero()), lead_(k_.zero()), gap_(k_.zero()) {
    if (k_.preconditioner != nullptr) k_.preconditioner->apply(k_.r, z_);
    if (k_.preconditioner == nullptr) k_.space.run(Pass().set(z_, k_.r));
  }

  Step step() override {
    Vector &x = k_.x, &s = k_.r;
    k_.matrix.apply(z_, w_);
    const auto forms = k_.space.run(Pass().dotu(z_, w_).dotc(w_, w_));
    const bool first = rho_ == 0.0;
    if (negligible(forms[0], forms[1].real(), first ? 1e-7 : 1e-15)) return Step::broken("z^T A z");
    const Complex beta = first ? 0 : forms[0] / rho_;
    rho_ = forms[0];

    Pass new_direction;
    new_direction.set(q_, w_ + beta * q_);
    if (k_.preconditioner != nullptr) {
      k_.space.run(new_direction);
      k_.preconditioner->apply(q_, w_);
      new_direction = {};
    }
    const Vector& u = k_.preconditioner != nullptr ? w_ : q_;
    const auto sums = k_.space.run(new_direction.dotu(q_, u).dotc(q_, q_).dotc(q_, gap_).dotc(q_, s));
    if (negligible(sums[0], std::abs(rho_))) return Step::broken("q^T P q");
    const Complex alpha = rho_ / sums[0];

    // The share of the new gap d - alpha q that minimises the residual follows from sums already taken.
    const double gap2 = gap2_ + std::norm(alpha) * sums[1].real() - 2 * (std::conj(alpha) * sums[2]).real();
    const Complex share = gap2 > 0 ? (std::conj(alpha) * sums[3] - gap_dot_s_) / gap2 : 0;
    Pass pass;
    pass.set(p_, z_ + beta * p_).set(z_, z_ - alpha * u);
    pass.set(lead_, lead_ + alpha * p_).set(x, x + share * lead_).set(lead_, (1.0 - share) * lead_);
    pass.set(gap_, gap_ - alpha * q_).set(s, s + share * gap_).set(gap_, (1.0 - share) * gap_);
    const auto norms = k_.space.run(pass.dotc(s, s).dotc(gap_, gap_).dotc(gap_, s));
    gap2_ = norms[1].real();
    gap_dot_s_ = norms[2];
    renew_z(norms[0].real());
    return Step::advanced(norms[0].real());
  }

 private:
  /// Over many steps rounding parts z from P r, and the residual then stops falling. Renewing z in time barely disturbs
  /// the recurrence.
  void renew_z(double norm2) {
    if (steps_++ == 0) renewed_norm2_ = norm2;
    if (steps_ < 20 || norm2 > 1e-3 * renewed_norm2_) return;
    k_.space.run(Pass().set(k_.preconditioner != nullptr ? w_ : z_, k_.r + gap_));
    if (k_.preconditioner != nullptr) k_.preconditioner->apply(w_, z_);
    steps_ = 0;
  }

  Krylov k_;
  Vector z_, w_;       // P times COCR's residual; A z, then P q
  Vector p_, q_;       // the search direction and A p
  Vector lead_, gap_;  // COCR's own iterate and residual, less the smoothed ones
  Complex rho_ = 0, gap_dot_s_ = 0;
  double gap2_ = 0, renewed_norm2_ = 0;
  Index steps_ = 0;  // since z was renewed
};

}  // namespace

extern const MethodEntry cocr{"cocr",         "COCR with minimal-residual smoothing", 8, Preconditioning::own, 5'000,
                              construct<Cocr>};

}  // namespace aureole
