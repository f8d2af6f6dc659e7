#pragma once

#include "observables/great_circles.hpp"
#include "sim/problem.hpp"
#include "sim/result.hpp"

namespace aureole {

/// What is averaged over beta and gamma: cross sections, and the Mueller matrix already averaged over alpha.
/// Threads may sample different orientations at once if the back end allows it.
class OrientationSampler {
 public:
  explicit OrientationSampler(Problem& problem);

  Index size() const { return first_mueller + 16 * problem_.plan.theta_rows; }
  Values sample(double beta, double gamma, SolveReport& report) const;
  /// Turns a mean of samples into results.
  void report(const Values& mean, Result& result) const;

 private:
  enum Slot { extinction, absorption, scattering, forward_scattering, first_mueller };

  Values sample_at(const Orientation& solved_at, const AngleRule& turns, SolveReport& report) const;
  void add_integrals(const Frame& frame, const Vector& dipoles, Values& values) const;

  Problem& problem_;
  GreatCircles circles_;
  std::vector<Complex> angles_;
  std::vector<std::pair<Vec3, double>> sphere_;  // directions and weights, exact for the far field's intensity
};

}  // namespace aureole
