// Conjugate residuals for A = A^T (COCR): Sogabe & Zhang, J. Comput. Appl. Math. 199, 297 (2007), with minimal-residual
// smoothing, under which the residual never grows.
//
// The classes of a symmetric particle each get a recurrence of their own, and share the products. A class has only its
// own resonances to find, so even the slowest needs fewer steps than the whole.
#include <algorithm>
#include <deque>
#include <optional>
#include <tuple>

#include "solvers/method.hpp"

namespace aureole {
namespace {

using Sums = std::span<const Complex>;

/// All of a step but its operators: 24 vector reads and writes. Each stage adds to a pass, and then takes its sums.
class Recurrence {
 public:
  Recurrence(Space& space, Vector& x, Vector& r, bool preconditioned)
      : z(space.make(r.precision)),
        w(space.make(r.precision)),
        q(space.clone({}, r.precision)),
        x_(x),
        s_(r),
        p_(space.clone({}, r.precision)),
        lead_(space.clone({}, r.precision)),
        gap_(space.clone({}, r.precision)),
        preconditioned_(preconditioned) {}

  /// Puts COCR's own residual where z is then made from.
  void recall_residual(Pass& pass) { pass.set(preconditioned_ ? w : z, s_ + gap_); }

  /// After w = A z.
  void ask_beta(Pass& pass) { pass.dotu(z, w).dotc(w, w); }
  /// False on a breakdown.
  bool take_beta(Sums sums) {
    const bool first = rho_ == 0.0;
    if (negligible(sums[0], sums[1].real(), first ? 1e-7 : 1e-15)) return false;
    beta_ = first ? 0 : sums[0] / rho_;
    rho_ = sums[0];
    return true;
  }

  void turn(Pass& pass) { pass.set(q, w + beta_ * q); }

  /// After the turn and w = P q. With no preconditioner it includes the turn.
  void ask_alpha(Pass& pass) {
    if (!preconditioned_) turn(pass);
    pass.dotu(q, u()).dotc(q, q).dotc(q, gap_).dotc(q, s_);
  }
  bool take_alpha(Sums sums) {
    if (negligible(sums[0], std::abs(rho_))) return false;
    alpha_ = rho_ / sums[0];
    // The share of the new gap d - alpha q that minimises the residual follows from sums already taken.
    const double gap2 = gap2_ + std::norm(alpha_) * sums[1].real() - 2 * (std::conj(alpha_) * sums[2]).real();
    share_ = gap2 > 0 ? (std::conj(alpha_) * sums[3] - gap_dot_s_) / gap2 : 0;
    return true;
  }

  void advance(Pass& pass) {
    pass.set(p_, z + beta_ * p_).set(z, z - alpha_ * u());
    pass.set(lead_, lead_ + alpha_ * p_).set(x_, x_ + share_ * lead_).set(lead_, (1.0 - share_) * lead_);
    pass.set(gap_, gap_ - alpha_ * q).set(s_, s_ + share_ * gap_).set(gap_, (1.0 - share_) * gap_);
    pass.dotc(s_, s_).dotc(gap_, gap_).dotc(gap_, s_);
  }
  bool take_norms(Sums sums) {
    std::tie(norm2, gap2_, gap_dot_s_) = std::tuple(sums[0].real(), sums[1].real(), sums[2]);
    return true;
  }

  double norm2 = 0;  // of the smoothed residual, after a step
  Vector z, w, q;    // P times COCR's residual; A z, then P q; A p

 private:
  const Vector& u() const { return preconditioned_ ? w : q; }

  Vector &x_, &s_;     // the smoothed iterate and residual
  Vector p_;           // the search direction
  Vector lead_, gap_;  // COCR's own iterate and residual, less the smoothed ones
  bool preconditioned_;
  Complex rho_ = 0, alpha_ = 0, beta_ = 0, share_ = 0, gap_dot_s_ = 0;
  double gap2_ = 0;
};

/// Per step: 1 product and 1 preconditioner.
class Cocr final : public Method {
 public:
  explicit Cocr(const Krylov& krylov) : k_(krylov) {
    if (k_.folding != nullptr) split();
    if (k_.folding == nullptr)
      classes_.emplace_back().recurrence.emplace(k_.space, k_.x, k_.r, k_.preconditioner != nullptr);
    renew_z();
  }

  Step step() override {
    apply(k_.matrix, &Recurrence::z, &Recurrence::w);
    if (!together(&Recurrence::ask_beta, &Recurrence::take_beta)) return Step::broken("z^T A z");
    if (k_.preconditioner != nullptr) {
      together(&Recurrence::turn);
      apply(*k_.preconditioner, &Recurrence::q, &Recurrence::w);
    }
    if (!together(&Recurrence::ask_alpha, &Recurrence::take_alpha)) return Step::broken("q^T P q");
    together(&Recurrence::advance, &Recurrence::take_norms);
    double norm2 = 0;
    for (Class& each : classes_) {
      if (each.recurrence) each.norm2 = each.recurrence->norm2;
      if (is_done(each)) each.recurrence.reset();
      norm2 += each.norm2;
    }
    // Over many steps rounding parts z from P r, and the residual then stops falling. Renewing z in time barely
    // disturbs the recurrence.
    if (steps_++ == 0) renewed_norm2_ = norm2;
    if (steps_ >= 20 && norm2 <= 1e-3 * renewed_norm2_) renew_z();
    return Step::advanced(norm2);
  }

  void settle() override {
    if (k_.folding == nullptr) return;
    k_.folding->unfold(parts([](Class& each) { return Folding::Part{each.x.storage ? &each.x : nullptr}; }), product_);
    k_.space.run(Pass().set(k_.x, k_.x + product_));
    for (Class& each : classes_) {
      if (each.x.storage) k_.folding->space().run(Pass().set(each.x, {}));
    }
  }

 private:
  struct Class {
    Vector x, r;  // without a folding, the caller's serve
    double norm2 = 0;
    std::optional<Recurrence> recurrence;  // until it is done
  };

  bool is_done(const Class& each) const { return each.norm2 <= k_.enough2 / (16 * double(classes_.size())); }

  Folding::Parts parts(auto part_of) {
    Folding::Parts all;
    std::ranges::transform(classes_, all.begin(), part_of);
    return all;
  }

  /// One stage of all unfinished classes, in one pass: threads and ranks then meet once for all.
  bool together(void (Recurrence::*ask)(Pass&), bool (Recurrence::*take)(Sums) = nullptr) {
    std::vector<Recurrence*> active;
    Pass pass;
    for (Class& each : classes_) {
      if (each.recurrence) (active.emplace_back(&*each.recurrence)->*ask)(pass);
    }
    if (active.empty()) return true;
    const std::vector<Complex> sums = (k_.folding != nullptr ? k_.folding->space() : k_.space).run(pass);
    bool sound = true;
    for (std::size_t i = 0; i < active.size() && take != nullptr; ++i)
      sound = (active[i]->*take)(Sums(sums).subspan(i * sums.size() / active.size())) && sound;
    return sound;
  }

  void split() {
    Space& space = k_.folding->space();
    classes_.resize(k_.folding->classes());
    for (Class& each : classes_) each.r = space.make(k_.r.precision);
    k_.folding->fold(k_.r, parts([](Class& each) { return Folding::Part{&each.r}; }));
    for (Class& each : classes_) {
      each.norm2 = space.norm2(each.r);
      if (is_done(each)) {
        each.r = {};
        continue;
      }
      each.x = space.clone({}, k_.r.precision);
      each.recurrence.emplace(space, each.x, each.r, k_.preconditioner != nullptr);
    }
    product_ = k_.make();
  }

  /// The classes go in at equal size, lest the rounding of one drown another.
  void apply(Operator& op, Vector Recurrence::*from, Vector Recurrence::*to) {
    const auto scaled = [&](Vector Recurrence::*member) {
      return parts([=](Class& each) {
        return each.recurrence ? Folding::Part{&(*each.recurrence.*member), 1 / std::sqrt(each.norm2)}
                               : Folding::Part{};
      });
    };
    if (k_.folding != nullptr) {
      k_.folding->unfold(scaled(from), k_.r);
      op.apply(k_.r, product_);
      k_.folding->fold(product_, scaled(to));
    } else if (std::optional<Recurrence>& whole = classes_.front().recurrence) {
      op.apply(*whole.*from, *whole.*to);
    }
  }

  void renew_z() {
    together(&Recurrence::recall_residual);
    if (k_.preconditioner != nullptr) apply(*k_.preconditioner, &Recurrence::w, &Recurrence::z);
    steps_ = 0;
  }

  Krylov k_;
  std::deque<Class> classes_;
  Vector product_;  // of all classes
  double renewed_norm2_ = 0;
  Index steps_ = 0;  // since z was renewed
};

}  // namespace

extern const MethodEntry cocr{"cocr",         "COCR with minimal-residual smoothing", 8, Preconditioning::own, 5'000,
                              construct<Cocr>};

}  // namespace aureole
