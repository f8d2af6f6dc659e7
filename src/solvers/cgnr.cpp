// Conjugate gradients on A^H A x = A^H b: slow, but it cannot break down. It takes A^H r as conj(A^T conj(r)).
#include "solvers/method.hpp"

namespace aureole {
namespace {

/// Per step: 2 products.
class Cgnr final : public Method {
 public:
  explicit Cgnr(const Krylov& krylov) : k_(krylov), p_(k_.zero()), w_(k_.make()) {}

  Step step() override {
    Vector& r = k_.r;
    k_.space.run(Pass().set(r, conjugate(r)));
    k_.matrix.apply_transposed(r, w_);
    const double gradient2 = k_.space.norm2(w_), beta = gradient2_ > 0 ? gradient2 / gradient2_ : 0;
    if (negligible(gradient2, 0)) return Step::broken("A^H r");
    gradient2_ = gradient2;
    k_.space.run(Pass().set(p_, conjugate(w_) + beta * p_));
    k_.matrix.apply(p_, w_);
    const double alpha = gradient2 / k_.space.norm2(w_);
    return Step::advanced(
        k_.space.run(Pass().set(k_.x, k_.x + alpha * p_).set(r, conjugate(r) - alpha * w_).dotc(r, r))[0].real());
  }

 private:
  Krylov k_;
  Vector p_, w_;
  double gradient2_ = 0;
};

}  // namespace

extern const MethodEntry cgnr{"cgnr", "CGNR", 4, Preconditioning::none, 10, construct<Cgnr>, Matrices::any};

}  // namespace aureole
