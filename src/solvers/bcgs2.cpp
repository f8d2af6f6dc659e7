// BiCGStab(2), with the polynomial of Sleijpen & van der Vorst, Numer. Algorithms 10, 203 (1995), which keeps BiCG's
// coefficients accurate by blending the minimal and the orthogonal residual.
#include "solvers/method.hpp"

namespace aureole {
namespace {

/// Per step: 4 products.
class Bcgs2 final : public Method {
 public:
  explicit Bcgs2(const Krylov& krylov)
      : k_(krylov),
        shadow_(k_.space.clone(k_.r)),
        r1_(k_.make()),
        r2_(k_.make()),
        u_{k_.zero(), k_.make(), k_.make()} {}

  Step step() override {
    const std::array<Vector*, 3> r{&k_.r, &r1_, &r2_};
    rho_ *= -omega_;
    for (int j = 0; j < 2; ++j) {
      const Complex rho = k_.space.dotc(shadow_, *r[j]);
      if (negligible(rho_, std::abs(rho)) || rho == 0.0) return Step::broken("the product with the shadow residual");
      const Complex beta = alpha_ * rho / rho_;
      rho_ = rho;
      Pass directions, residuals;
      for (int i = 0; i <= j; ++i) directions.set(u_[i], *r[i] - beta * u_[i]);
      k_.space.run(directions);
      k_.matrix.apply(u_[j], u_[j + 1]);
      const Complex sigma = k_.space.dotc(shadow_, u_[j + 1]);
      if (negligible(sigma, std::abs(rho))) return Step::broken("the product with A u");
      alpha_ = rho / sigma;
      for (int i = 0; i <= j; ++i) residuals.set(*r[i], *r[i] - alpha_ * u_[i + 1]);
      const double norm2 = k_.space.run(residuals.set(k_.x, k_.x + alpha_ * u_[0]).dotc(k_.r, k_.r))[0].real();
      // As in ADDA a step is finished, unless nothing is left to take it with.
      if (norm2 <= 1e-8 * k_.enough2) return Step::advanced(norm2);
      k_.matrix.apply(*r[j], *r[j + 1]);
    }

    // With r0 and r2 made orthogonal to r1, subtract the multiple of r2 from r0.
    const auto gram = k_.space.run(
        Pass().dotc(r1_, r1_).dotc(r1_, k_.r).dotc(r1_, r2_).dotc(k_.r, k_.r).dotc(r2_, r2_).dotc(r2_, k_.r));
    const Complex along0 = gram[1] / gram[0], along2 = gram[2] / gram[0],
                  overlap = gram[5] - std::conj(gram[2]) * along0;
    const double length0 = std::sqrt(std::abs(gram[3] - std::conj(gram[1]) * along0));
    const double length2 = std::sqrt(std::abs(gram[4] - std::conj(gram[2]) * along2));
    if (negligible(overlap, length0 * length2)) return Step::broken("the stabilizing polynomial");
    constexpr double min_cosine = 0.7;
    omega_ =
        overlap / std::abs(overlap) * std::max(std::abs(overlap) / (length0 * length2), min_cosine) * length0 / length2;
    const Complex gamma = along0 - omega_ * along2;
    Pass pass;
    pass.set(k_.x, k_.x + gamma * k_.r + omega_ * r1_).set(k_.r, k_.r - gamma * r1_ - omega_ * r2_);
    return Step::advanced(
        k_.space.run(pass.set(u_[0], u_[0] - gamma * u_[1] - omega_ * u_[2]).dotc(k_.r, k_.r))[0].real());
  }

 private:
  Krylov k_;
  Vector shadow_, r1_, r2_;  // r_j = A^j r
  std::array<Vector, 3> u_;  // u_j = A^j u
  Complex alpha_ = 0, omega_ = 1, rho_ = 1;
};

}  // namespace

extern const MethodEntry bcgs2{
    "bcgs2", "Enhanced Bi-CG Stabilized(2)", 8, Preconditioning::from_right, 15'000, construct<Bcgs2>, Matrices::any};

}  // namespace aureole
