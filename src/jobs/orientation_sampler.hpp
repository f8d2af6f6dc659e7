#pragma once

#include "jobs/t_matrix.hpp"
#include "observables/great_circles.hpp"
#include "physics/gauss_rule.hpp"

namespace aureole {

/// What is averaged over orientations: cross sections, and the Mueller matrix already averaged over a further turn
/// about the beam by the angles of `alpha`.
class OrientationSampler {
 public:
  /// Each orientation is solved for, unless `modal` gives its answer.
  OrientationSampler(Problem& problem, const AngleRule& alpha, const TMatrix* modal);

  Index size() const { return first_mueller + 16 * problem_.plan.theta_rows; }
  struct Sample {
    Values values;
    SolveReport report;
  };
  /// Their fields are solved for `width` at a time.
  std::vector<Sample> sample(std::span<const Orientation> orientations, Index width) const;
  /// For the Y and X polarizations of one sample.
  static std::array<Polarized, 2> by_polarization(const Values& values);
  /// Turns a mean of samples into results.
  void report(const Values& mean, Result& result) const;

 private:
  enum Slot {
    unpolarized = 0,  // these two have Cext, Cabs and their difference
    polarized_y = 3,
    scattering = 6,
    forward_scattering,
    dichroism,
    copolarized,
    crosspolarized,
    first_mueller
  };
  using Fields = std::array<std::vector<CVec3>, 2>;  // by polarization

  struct View;

  View view(const Orientation& solved_at, const AngleRule& turns) const;
  void solve(std::span<View> views, Index width) const;
  void add_mueller(View& view) const;
  void add_derived(const Frame& frame, const Fields& fields, Values& values) const;

  Problem& problem_;
  AngleRule alpha_;
  const TMatrix* modal_;
  int degree_;  // of the far field
  /// A Mueller matrix has twice the amplitudes' degree. It is found at the first's samples, from the second's.
  GreatCircles mueller_circle_, circles_;
  std::vector<Complex> angles_;  // of the first's samples
  SphereNodes sphere_;
};

}  // namespace aureole
