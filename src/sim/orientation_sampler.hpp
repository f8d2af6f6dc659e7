#pragma once

#include "observables/great_circles.hpp"
#include "physics/gauss_rule.hpp"
#include "sim/modal_response.hpp"

namespace aureole {

/// What is averaged over beta and gamma: cross sections, and the Mueller matrix already averaged over alpha.
class OrientationSampler {
 public:
  /// Each orientation is solved for, unless `modal` gives its answer.
  OrientationSampler(Problem& problem, const AngleRule& alpha, const ModalResponse* modal);

  Index size() const { return first_mueller + 16 * problem_.plan.theta_rows; }
  Values sample(double beta, double gamma, SolveReport& report) const;
  /// Turns a mean of samples into results.
  void report(const Values& mean, Result& result) const;

 private:
  enum Slot {
    extinction,
    absorption,
    scattering,
    forward_scattering,
    dichroism,
    copolarized,
    crosspolarized,
    first_mueller
  };
  using Fields = std::array<std::vector<CVec3>, 2>;  // by polarization

  Values sample_at(const Orientation& solved_at, const AngleRule& turns, SolveReport& report) const;
  /// The far fields in these directions; adds extinction and absorption to `values`.
  Fields respond(const Frame& frame, std::span<const Vec3> directions, Values& values, SolveReport& report) const;
  void add_derived(const Frame& frame, const Fields& fields, Values& values) const;

  Problem& problem_;
  AngleRule alpha_;
  const ModalResponse* modal_;
  int degree_;  // of the far field
  GreatCircles circles_;
  std::vector<Complex> angles_;
  SphereNodes sphere_;
};

}  // namespace aureole
