// BiCG for A = A^T (COCG): van der Vorst & Melissen, IEEE Trans. Magn. 26, 706 (1990). QMR's iterates are the means of
// BiCG's with weights 1/|r|^2: Zhou & Walker, SIAM J. Sci. Comput. 15, 297 (1994); Freund & Nachtigal, ibid., 313.
#include "solvers/method.hpp"

namespace aureole {
namespace {

/// Per step: 1 product and 10 vector reads and writes, or 14 with smoothing.
template <bool smoothed>
class Bicg final : public Method {
 public:
  explicit Bicg(const Krylov& krylov) : k_(krylov), p_(k_.make()), q_(k_.make()) {
    const Vector& z = preconditioned_residual();
    const auto sums = k_.space.run(Pass().set(p_, z).dotu(k_.r, z).dotc(k_.r, k_.r).dotc(z, z));
    rho_ = sums[0];
    norm2_ = sums[1].real();
    weight_ = 1 / norm2_;
    // A flat body a whole number of half wavelengths thick has b^T b = 0 but for rounding.
    lost_ = negligible(rho_, std::sqrt(norm2_ * sums[2].real()), k_.r.precision == Precision::fp64 ? 1e-8 : 1e-5);
    if (smoothed) {
      smooth_residual_ = k_.space.clone(k_.r);
      lead_ = k_.zero();
    }
  }

  Step step() override {
    if (lost_) return Step::broken("r^T r");
    Vector& r = k_.r;
    k_.matrix.apply(p_, q_);
    const Complex mu = k_.space.dotu(p_, q_);
    if (negligible(mu, std::abs(rho_))) return Step::broken("p^T A p");
    const Complex alpha = rho_ / mu;
    const auto sums = k_.space.run(Pass().set(r, r - alpha * q_).dotu(r, r).dotc(r, r));
    const Vector& z = preconditioned_residual();
    const Complex rho = k_.preconditioner != nullptr ? k_.space.dotu(r, z) : sums[0], beta = rho / rho_;
    norm2_ = sums[1].real();
    rho_ = rho;
    lost_ = negligible(rho, norm2_);
    if (!smoothed) {
      k_.space.run(Pass().set(k_.x, k_.x + alpha * p_).set(p_, z + beta * p_));
      return Step::advanced(norm2_);
    }
    const double share = 1 / (1 + weight_ * norm2_);
    weight_ += 1 / norm2_;
    Vector& s = smooth_residual_;
    Pass pass;
    pass.set(lead_, lead_ + alpha * p_).set(k_.x, k_.x + share * lead_).set(lead_, (1 - share) * lead_);
    return Step::advanced(
        k_.space.run(pass.set(s, (1 - share) * s + share * r).set(p_, z + beta * p_).dotc(s, s))[0].real());
  }

 private:
  const Vector& preconditioned_residual() {
    if (k_.preconditioner == nullptr) return k_.r;
    k_.preconditioner->apply(k_.r, q_);
    return q_;
  }

  Krylov k_;
  Vector p_, q_;                   // the search direction, and A p or P r
  Vector smooth_residual_, lead_;  // b - A x, and BiCG's iterate less x
  Complex rho_;
  double norm2_, weight_;
  bool lost_;
};

}  // namespace

extern const MethodEntry bicg{"bicg", "Bi-CG (complex symmetric)", 4, Preconditioning::own,
                              50'000, construct<Bicg<false>>};
extern const MethodEntry qmr{"qmr", "QMR (complex symmetric)", 6, Preconditioning::own, 50'000, construct<Bicg<true>>};
extern const MethodEntry qmr2{
    "qmr2", "2-term QMR (complex symmetric)", 6, Preconditioning::own, 50'000, construct<Bicg<true>>};

}  // namespace aureole
