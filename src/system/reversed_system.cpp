#include "system/reversed_system.hpp"

#include <bit>

namespace aureole {
namespace {

/// J, which changes the sign of the classes that are odd in an odd number of the planes.
class Reversal final : public SymmetricOperator {
 public:
  Reversal(Folding& mirrors, Precision precision) : mirrors_(mirrors), classes_(mirrors.classes()) {
    for (unsigned n = 0; n < classes_.size(); ++n) {
      classes_[n] = mirrors.space().clone({}, precision);
      folded_.at(n) = {&classes_[n], 1};
      signed_.at(n) = {&classes_[n], std::popcount(n) % 2 == 0 ? 1.0 : -1.0};
    }
  }

  /// The two may be the same.
  void apply(const Vector& x, Vector& y) override {
    mirrors_.fold(x, folded_);
    mirrors_.unfold(signed_, y);
  }

 private:
  Folding& mirrors_;
  std::vector<Vector> classes_;
  Folding::Parts folded_, signed_;
};

class ReversedMatrix final : public SymmetricOperator {
 public:
  ReversedMatrix(std::unique_ptr<Operator> matrix, Folding& mirrors, Precision precision)
      : matrix_(std::move(matrix)), reversal_(mirrors, precision) {}

  void apply(const Vector& x, Vector& y) override {
    matrix_->apply(x, y);
    reversal_.apply(y, y);
  }

 private:
  std::unique_ptr<Operator> matrix_;
  Reversal reversal_;
};

class ReversedPreconditioner final : public SymmetricOperator {
 public:
  ReversedPreconditioner(std::unique_ptr<Operator> preconditioner, Folding& mirrors, Vector scratch)
      : preconditioner_(std::move(preconditioner)),
        reversal_(mirrors, scratch.precision),
        scratch_(std::move(scratch)) {}

  void apply(const Vector& x, Vector& y) override {
    reversal_.apply(x, scratch_);
    preconditioner_->apply(scratch_, y);
  }

 private:
  std::unique_ptr<Operator> preconditioner_;
  Reversal reversal_;
  Vector scratch_;
};

}  // namespace

Vector ReversedSystem::right_side() {
  Vector side = system_.right_side();
  Reversal(mirrors_, side.precision).apply(side, side);
  return side;
}

std::unique_ptr<Operator> ReversedSystem::matrix(Precision precision) {
  return std::make_unique<ReversedMatrix>(system_.matrix(precision), mirrors_, precision);
}

std::unique_ptr<Operator> ReversedSystem::preconditioner(Preconditioner kind, Precision precision) {
  return std::make_unique<ReversedPreconditioner>(system_.preconditioner(kind, precision), mirrors_,
                                                  space().make(precision));
}

std::unique_ptr<Operator> ReversedSystem::plain_preconditioner(Precision precision) {
  return std::make_unique<Reversal>(mirrors_, precision);
}

}  // namespace aureole
