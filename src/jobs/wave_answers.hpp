// The far fields of all spherical waves, for a particle whose polarizability may depend on the light's direction.
//
// The lattice dispersion relation knows that direction only by one number, S = (1 - the sum of n^4) / 2, from 0 to 1/3.
// S shifts the matrix very little, so the far fields are a polynomial in it, through a few values.
#pragma once

#include "linalg/matrix.hpp"
#include "physics/frame.hpp"

namespace aureole {

class WaveAnswers {
 public:
  /// The most values of S.
  static constexpr Index most_terms = 9;

  /// A frame with the value of S that the next call of add() is for.
  Frame next_frame() const;
  /// Row j of `far` is the far field of mode j, in harmonics. One call gives the same answers for all directions.
  void add(Matrix far);
  /// By Newton's formula, the answers for this direction are the sum of the terms, each times its factor.
  const std::vector<Matrix>& terms() const { return terms_; }
  static double factor(Index term, const Vec3& direction);

  /// How many terms it seems to take for this relative error, by how the last ones fell off.
  double terms_for(double tolerance) const;

 private:
  std::vector<Matrix> terms_;
  std::vector<double> sizes_;  // of each term, where it was added
};

}  // namespace aureole
