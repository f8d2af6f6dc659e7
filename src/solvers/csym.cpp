// Bunse-Gerstner & Stover, Linear Algebra Appl. 287, 105 (1999): A Q = conj(Q) T with Q unitary and T complex symmetric
// and tridiagonal; Givens rotations then minimise the residual over the span of Q.
#include <utility>

#include "solvers/method.hpp"

namespace aureole {
namespace {

/// Per step: 1 product.
class Csym final : public Method {
 public:
  explicit Csym(const Krylov& krylov)
      : k_(krylov),
        q_(k_.make()),
        older_q_(k_.zero()),
        p_(k_.zero()),
        older_p_(k_.zero()),
        tail_(std::sqrt(k_.space.norm2(k_.r))) {
    k_.space.run(Pass().set(q_, 1.0 / tail_ * conjugate(k_.r)));
  }

  Step step() override {
    Vector& w = k_.r;
    k_.matrix.apply(q_, w);
    const Complex alpha = k_.space.dotu(q_, w);
    const double beta = std::sqrt(
        k_.space.run(Pass().set(w, w - alpha * conjugate(q_) - beta_ * conjugate(older_q_)).dotc(w, w))[0].real());

    // The new column of T is (beta_, alpha, beta). Each rotation maps (u, v) to (conj(c) u + s v, c v - s u).
    const double far = older_.sine * beta_;
    const Complex turned = older_.cosine * beta_;
    const Complex near = std::conj(last_.cosine) * turned + last_.sine * alpha,
                  pivot = last_.cosine * alpha - last_.sine * turned;
    const double diagonal = std::hypot(std::abs(pivot), beta);
    if (negligible(diagonal, 1)) return Step::broken("the pivot");
    older_ = std::exchange(last_, {pivot / diagonal, beta / diagonal});

    Pass pass;
    pass.set(older_p_, 1 / diagonal * (q_ - near * p_ - far * older_p_))
        .set(k_.x, k_.x + std::conj(last_.cosine) * tail_ * older_p_);
    k_.space.run(pass.set(older_q_, (beta > 0 ? 1 / beta : 0) * conjugate(w)));
    std::swap(p_, older_p_);
    std::swap(q_, older_q_);
    beta_ = beta;
    tail_ *= -last_.sine;
    return Step::advanced(square(tail_));
  }

 private:
  struct Rotation {
    Complex cosine = 1;
    double sine = 0;
  };

  Krylov k_;
  Vector q_, older_q_, p_, older_p_;
  Rotation last_, older_;
  double beta_ = 0, tail_;  // tail_ is the residual's norm, up to its sign
};

}  // namespace

extern const MethodEntry csym{"csym", "CSYM", 6, Preconditioning::none, 10, construct<Csym>};

}  // namespace aureole
