// Conjugate residuals for A = A^T (COCR): Sogabe & Zhang, J. Comput. Appl. Math. 199, 297 (2007), with minimal-residual
// smoothing, under which the residual never grows. With a symmetric preconditioner P, z = P r and q = A p, a step is
//
//   w = A z        rho' = z^T w      beta = rho'/rho        p = z + beta p         q = w + beta q
//   u = P q        alpha = rho'/(q^T u)                     y = y + alpha p        r = r - alpha q      z = z - alpha u
//
// The smoothed iterate x and its residual s then move towards COCR's y and r, by the share that makes |s| least:
//
//   share = -(r - s)^H s / |r - s|^2                        x = x + share (y - x)  s = s + share (r - s)
//
// Only lead = y - x and gap = r - s are kept, not y and r. Both shrink by 1 - share as x and s move.
//
// The classes of a symmetric particle each get a recurrence of their own. A class has only its own resonances to
// find, so even the slowest needs fewer steps than the whole. They share each product, unless few are left.
#include <algorithm>
#include <deque>
#include <optional>

#include "solvers/method.hpp"

namespace aureole {
namespace {

// Over many steps rounding parts z from P r, and the residual then stops falling. So z is computed anew when the
// squared residual has fallen by this factor, but not within so many steps; that barely disturbs the recurrence.
constexpr double renewal_fall = 1e-3;
constexpr Index renewal_steps = 20;

/// The squared residual after a step is a difference of sums, which their rounding hides beyond this fall.
constexpr double least_step_fall = 1e-7;

/// The quantities of the formulas above, for one class.
struct Recurrence {
  Recurrence(Space& space, Vector& x, Vector& s)
      : x(x),
        s(s),
        z(space.make(s.precision)),
        w(space.make(s.precision)),
        q(space.clone({}, s.precision)),
        p(space.clone({}, s.precision)),
        lead(space.clone({}, s.precision)),
        gap(space.clone({}, s.precision)) {}

  Vector &x, &s;
  Vector z, w, q, p, lead, gap;  // w also holds u
  Complex rho = 0, alpha = 0, beta = 0, share = 0;
  double norm2 = 0;           // |s|^2 after a step
  std::vector<Complex> sums;  // its dot products in the last pass
};

/// Per step: 1 product, 1 preconditioner, 2 reductions, and 24 vector reads and writes.
class Cocr final : public Method {
 public:
  explicit Cocr(const Krylov& krylov) : k_(krylov) {
    if (k_.folding != nullptr) split();
    if (k_.folding == nullptr) classes_.emplace_back().recurrence.emplace(k_.space, k_.x, k_.r);
    renew_z();
  }

  Step step() override {
    if (!find_beta()) return Step::broken("z^T A z");
    if (!find_alpha_and_share()) return Step::broken("q^T P q");
    advance();
    double norm2 = 0;
    for (Class& each : classes_) {
      if (each.recurrence) each.norm2 = each.recurrence->norm2;
      if (is_done(each)) each.recurrence.reset();
      norm2 += each.norm2;
    }
    if (steps_++ == 0) renewed_norm2_ = norm2;
    if (steps_ >= renewal_steps && norm2 <= renewal_fall * renewed_norm2_) renew_z();
    return Step::advanced(norm2);
  }

  void settle() override {
    if (k_.folding == nullptr) return;
    k_.folding->unfold(parts([](Class& each) { return Folding::Part{each.x.storage ? &each.x : nullptr}; }), k_.r);
    k_.space.run(Pass().set(k_.x, k_.x + k_.r));
    for (Class& each : classes_) {
      if (each.x.storage) k_.folding->space().run(Pass().set(each.x, {}));
    }
  }

 private:
  struct Class {
    Vector x, r;  // without a folding, the caller's serve
    double norm2 = 0;
    std::optional<Recurrence> recurrence;              // until it is done
    std::unique_ptr<Operator> matrix, preconditioner;  // if they work on the class where it lies
  };

  /// This and the next return false on a breakdown.
  bool find_beta() {
    apply(k_.matrix, &Class::matrix, &Recurrence::z, &Recurrence::w);
    for (Recurrence* c : in_one_pass([](Recurrence& c, Pass& pass) { pass.dotu(c.z, c.w).dotc(c.w, c.w); })) {
      const Complex rho = c->sums[0];
      const bool is_first = c->rho == 0.0;
      if (negligible(rho, c->sums[1].real(), is_first ? 1e-7 : 1e-15)) return false;
      c->beta = is_first ? 0 : rho / c->rho;
      c->rho = rho;
    }
    return true;
  }

  bool find_alpha_and_share() {
    const auto update_q = [](Recurrence& c, Pass& pass) { pass.set(c.q, c.w + c.beta * c.q); };
    if (k_.preconditioner != nullptr) {
      in_one_pass(update_q);
      apply(*k_.preconditioner, &Class::preconditioner, &Recurrence::q, &Recurrence::w);
    }
    const auto sums = [&](Recurrence& c, Pass& pass) {
      if (k_.preconditioner == nullptr) update_q(c, pass);
      pass.dotu(c.q, u(c)).dotc(c.q, c.q).dotc(c.q, c.gap).dotc(c.q, c.s);
      pass.dotc(c.gap, c.gap).dotc(c.gap, c.s).dotc(c.s, c.s);
    };
    for (Recurrence* c : in_one_pass(sums)) {
      const Complex q_u = c->sums[0], q_q = c->sums[1], q_gap = c->sums[2], q_s = c->sums[3];
      if (negligible(q_u, std::abs(c->rho))) return false;
      c->alpha = c->rho / q_u;
      // The new gap is gap - alpha q, so its sums and the new residual follow from those already taken.
      const double gap2 =
          c->sums[4].real() + std::norm(c->alpha) * q_q.real() - 2 * (std::conj(c->alpha) * q_gap).real();
      const Complex gap_s = c->sums[5] - std::conj(c->alpha) * q_s;
      c->share = gap2 > 0 ? -gap_s / gap2 : 0;
      const double before = c->sums[6].real();
      c->norm2 = std::max(before - gap2 * std::norm(c->share), least_step_fall * before);
    }
    return true;
  }

  void advance() {
    in_one_pass([&](Recurrence& c, Pass& pass) {
      pass.set(c.p, c.z + c.beta * c.p).set(c.z, c.z - c.alpha * u(c));
      pass.set(c.lead, c.lead + c.alpha * c.p).set(c.x, c.x + c.share * c.lead).set(c.lead, (1.0 - c.share) * c.lead);
      pass.set(c.gap, c.gap - c.alpha * c.q).set(c.s, c.s + c.share * c.gap).set(c.gap, (1.0 - c.share) * c.gap);
    });
  }

  const Vector& u(const Recurrence& c) const { return k_.preconditioner != nullptr ? c.w : c.q; }

  bool is_done(const Class& each) const { return each.norm2 <= k_.enough2 / (16 * double(classes_.size())); }

  Folding::Parts parts(auto part_of) {
    Folding::Parts all;
    std::ranges::transform(classes_, all.begin(), part_of);
    return all;
  }

  /// Does the vector work that describe(recurrence, pass) gives for each unfinished class, in one pass: threads and
  /// ranks then meet once for all. Returns those classes, each with its sums.
  std::vector<Recurrence*> in_one_pass(const std::function<void(Recurrence&, Pass&)>& describe) {
    std::vector<Recurrence*> active;
    Pass pass;
    for (Class& each : classes_) {
      if (!each.recurrence) continue;
      describe(*each.recurrence, pass);
      active.push_back(&*each.recurrence);
    }
    if (active.empty()) return active;
    const std::vector<Complex> sums = (k_.folding != nullptr ? k_.folding->space() : k_.space).run(pass);
    const Index count = std::ssize(sums) / std::ssize(active);
    for (Index i = 0; i < std::ssize(active); ++i)
      active[i]->sums.assign(sums.begin() + i * count, sums.begin() + (i + 1) * count);
    return active;
  }

  void split() {
    Space& space = k_.folding->space();
    classes_.resize(k_.folding->classes());
    for (Class& each : classes_) each.r = space.make(k_.r.precision);
    k_.folding->fold(k_.r, parts([](Class& each) { return Folding::Part{&each.r}; }));
    Pass norms;
    for (const Class& each : classes_) norms.dotc(each.r, each.r);
    const std::vector<Complex> sums = space.run(norms);
    takes_classes_ = k_.takes_classes();
    for (int number = 0; number < std::ssize(classes_); ++number) {
      Class& each = classes_[number];
      each.norm2 = sums[number].real();
      if (is_done(each)) {
        each.r = {};
        continue;
      }
      each.x = space.clone({}, k_.r.precision);
      each.recurrence.emplace(space, each.x, each.r);
      if (!takes_classes_) continue;
      each.matrix = k_.matrix.on_class(*k_.folding, number);
      if (k_.preconditioner != nullptr) each.preconditioner = k_.preconditioner->on_class(*k_.folding, number);
    }
  }

  /// On a device a class's own product costs about 1.6 times its share of the whole's, which a parity may halve.
  bool few_classes_remain() const {
    const Index left = std::ranges::count_if(classes_, [](const Class& each) { return each.recurrence.has_value(); });
    return left == 1 || 4 * left <= std::ssize(classes_);
  }

  void apply(Operator& op, std::unique_ptr<Operator> Class::* on_class, Vector Recurrence::* from,
             Vector Recurrence::* to) {
    if (!takes_classes_ || !few_classes_remain()) return apply_to_whole(op, from, to);
    k_.folding->space().side_by_side(std::ssize(classes_), [&](Index i) {
      if (std::optional<Recurrence>& c = classes_[i].recurrence) (classes_[i].*on_class)->apply(*c.*from, *c.*to);
    });
  }

  /// The classes go in at equal size, lest the rounding of one drown another.
  void apply_to_whole(Operator& op, Vector Recurrence::* from, Vector Recurrence::* to) {
    const auto scaled = [&](Vector Recurrence::* member) {
      return parts([=](Class& each) {
        return each.recurrence ? Folding::Part{&(*each.recurrence.*member), 1 / std::sqrt(each.norm2)}
                               : Folding::Part{};
      });
    };
    if (k_.folding != nullptr) {
      if (!product_.storage) product_ = k_.make();
      k_.folding->unfold(scaled(from), k_.r);
      op.apply(k_.r, product_);
      k_.folding->fold(product_, scaled(to));
    } else if (std::optional<Recurrence>& whole = classes_.front().recurrence) {
      op.apply(*whole.*from, *whole.*to);
    }
  }

  void renew_z() {
    in_one_pass([&](Recurrence& c, Pass& pass) { pass.set(k_.preconditioner != nullptr ? c.w : c.z, c.s + c.gap); });
    if (k_.preconditioner != nullptr) apply(*k_.preconditioner, &Class::preconditioner, &Recurrence::w, &Recurrence::z);
    steps_ = 0;
  }

  Krylov k_;
  std::deque<Class> classes_;
  bool takes_classes_ = false;
  Vector product_;  // of all classes, where they share one
  double renewed_norm2_ = 0;
  Index steps_ = 0;  // since z was renewed
};

}  // namespace

extern const MethodEntry cocr{"cocr",         "COCR with minimal-residual smoothing", 8, Preconditioning::own, 5'000,
                              construct<Cocr>};

}  // namespace aureole
