#include "solvers/by_classes.hpp"

#include <deque>

namespace aureole {
namespace {

/// The classes take their steps side by side, each until its residual is within its share of the goal.
class ByClasses final : public Method {
 public:
  ByClasses(const MethodEntry& method, const Krylov& krylov) : k_(krylov), classes_(k_.folding->classes()) {
    Space& space = k_.folding->space();
    for (Class& each : classes_) each.r = space.make(k_.r.precision);
    k_.folding->fold(k_.r, parts(&Class::r));
    for (Class& each : classes_) each.norm2 = space.norm2(each.r);
    const auto is_excited = [&](const Class& each) { return each.norm2 > k_.enough2 / (16 * Folding::max_classes); };
    const double share = k_.enough2 / double(std::max<Index>(1, std::ranges::count_if(classes_, is_excited)));
    done_ = 0.9 * share;  // leaves room for the classes that are not excited
    for (int number = 0; Class& each : classes_) {
      if (is_excited(each)) {
        each.x = space.clone({}, k_.r.precision);
        each.matrix = k_.matrix.on_class(*k_.folding, number);
        if (k_.preconditioner != nullptr) each.preconditioner = k_.preconditioner->on_class(*k_.folding, number);
        each.method = method.make({space, *each.matrix, each.preconditioner.get(), each.x, each.r, share});
      } else {
        each.r = {};
      }
      ++number;
    }
  }

  Step step() override {
    std::vector<Class*> active;
    for (Class& each : classes_) {
      if (each.method && each.norm2 > done_) active.push_back(&each);
    }
    std::vector<Step> steps(active.size());
    k_.folding->for_classes(std::ssize(active), [&](Index i) { steps[i] = active[i]->method->step(); });
    for (std::size_t i = 0; i < active.size(); ++i) {
      if (!steps[i].breakdown.empty()) return steps[i];
      active[i]->norm2 = steps[i].norm2;
    }
    double norm2 = 0;
    for (const Class& each : classes_) norm2 += each.norm2;
    return Step::advanced(norm2);
  }

  void settle() override {
    for (Class& each : classes_) {
      if (each.method) each.method->settle();
    }
    k_.folding->unfold(parts(&Class::x), k_.r);
    k_.space.run(Pass().set(k_.x, k_.x + k_.r));
    for (Class& each : classes_) {
      if (each.method) k_.folding->space().run(Pass().set(each.x, {}));
    }
  }

 private:
  struct Class {
    Vector x, r;
    double norm2 = 0;
    std::unique_ptr<Operator> matrix, preconditioner;
    std::unique_ptr<Method> method;  // null if the class is not excited
  };

  Folding::Parts parts(Vector Class::* member) {
    Folding::Parts all;
    std::ranges::transform(classes_, all.begin(), [&](Class& each) {
      return Folding::Part{(each.*member).storage ? &(each.*member) : nullptr};
    });
    return all;
  }

  Krylov k_;
  std::deque<Class> classes_;
  double done_;  // the squared residual at which a class stops
};

}  // namespace

std::unique_ptr<Method> by_classes(const MethodEntry& method, const Krylov& krylov) {
  if (!krylov.takes_classes()) return nullptr;
  return std::make_unique<ByClasses>(method, krylov);
}

}  // namespace aureole
