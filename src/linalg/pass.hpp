// Vector work as data, so that each back end can fuse it into one sweep over memory.
#pragma once

#include <vector>

#include "linalg/vector.hpp"

namespace aureole {

struct Term {
  Complex factor;
  const Vector* vector;
  bool conjugated = false;
};

/// A linear combination, written as in a formula: `r - alpha * q`.
struct Combination {
  Combination() = default;
  Combination(const Vector& x) : terms{{1, &x}} {}  // NOLINT(google-explicit-constructor)
  std::vector<Term> terms;
};

inline Combination operator*(Complex factor, Combination sum) {
  for (Term& term : sum.terms) term.factor *= factor;
  return sum;
}
inline Combination operator+(Combination sum, const Combination& more) {
  sum.terms.insert(sum.terms.end(), more.terms.begin(), more.terms.end());
  return sum;
}
inline Combination operator-(Combination sum, const Combination& more) { return std::move(sum) + Complex{-1} * more; }
inline Combination conjugate(const Vector& x) {
  Combination sum(x);
  sum.terms.front().conjugated = true;
  return sum;
}

/// Updates in order, each seeing those before it, and then dot products. An update may mix precisions; a dot may not.
struct Pass {
  struct Update {
    Vector* target;
    std::vector<Term> terms;
  };
  struct Dot {
    const Vector *left, *right;
    bool conjugated;
  };

  /// An empty combination is zero.
  Pass& set(Vector& target, Combination value) {
    updates.push_back({&target, std::move(value.terms)});
    return *this;
  }
  /// x^T y.
  Pass& dotu(const Vector& x, const Vector& y) {
    dots.push_back({&x, &y, false});
    return *this;
  }
  /// x^H y.
  Pass& dotc(const Vector& x, const Vector& y) {
    dots.push_back({&x, &y, true});
    return *this;
  }

  std::vector<Update> updates;
  std::vector<Dot> dots;
};

}  // namespace aureole
