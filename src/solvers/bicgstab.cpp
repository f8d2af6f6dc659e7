// van der Vorst, SIAM J. Sci. Stat. Comput. 13, 631 (1992).
#include "solvers/method.hpp"

namespace aureole {
namespace {

/// Per step: 2 products and 18 vector reads and writes.
class Bicgstab final : public Method {
 public:
  explicit Bicgstab(const Krylov& krylov)
      : k_(krylov), shadow_(k_.make()), p_(k_.make()), v_(k_.make()), t_(k_.make()) {
    rho_ = k_.space.run(Pass().set(shadow_, k_.r).set(p_, k_.r).dotc(k_.r, k_.r))[0];
  }

  Step step() override {
    if (lost_) return Step::broken("the product with the shadow residual");
    Vector &x = k_.x, &r = k_.r;
    k_.matrix.apply(p_, v_);
    const Complex sigma = k_.space.dotc(shadow_, v_);
    if (negligible(sigma, std::abs(rho_))) return Step::broken("the product with A p");
    const Complex alpha = rho_ / sigma;
    const double halfway2 = k_.space.run(Pass().set(r, r - alpha * v_).dotc(r, r))[0].real();
    if (halfway2 <= k_.enough2) {
      k_.space.run(Pass().set(x, x + alpha * p_));
      return Step::advanced(halfway2);
    }
    k_.matrix.apply(r, t_);
    const auto projection = k_.space.run(Pass().dotc(t_, r).dotc(t_, t_));
    const Complex omega = projection[0] / projection[1].real();
    const auto sums =
        k_.space.run(Pass().set(x, x + alpha * p_ + omega * r).set(r, r - omega * t_).dotc(r, r).dotc(shadow_, r));
    lost_ = negligible(omega, 1) || negligible(sums[1], sums[0].real());
    if (!lost_) k_.space.run(Pass().set(p_, r + sums[1] / rho_ * alpha / omega * (p_ - omega * v_)));
    rho_ = sums[1];
    return Step::advanced(sums[0].real());
  }

 private:
  Krylov k_;
  Vector shadow_, p_, v_, t_;
  Complex rho_;
  bool lost_ = false;
};

}  // namespace

extern const MethodEntry bicgstab{"bicgstab",          "Bi-CG Stabilized", 6, Preconditioning::from_right, 30'000,
                                  construct<Bicgstab>, Matrices::any};

}  // namespace aureole
