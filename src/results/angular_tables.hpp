#pragma once

#include "observables/great_circles.hpp"
#include "results/result.hpp"
#include "system/solution.hpp"

namespace aureole {

/// The scattering matrices of a fixed orientation: in a plane, on a grid, and integrated over phi.
class AngularTables {
 public:
  explicit AngularTables(Problem& problem);

  /// Takes the far field of one polarization.
  void observe(const Solution& solved);
  std::vector<Named<AngularTable>> finish() const;

 private:
  struct Set {
    std::vector<double> theta, phi;
    std::vector<Observation> observations;
    /// Where the field is computed: in the observations' directions, or in fewer on circles through them.
    std::optional<GreatCircles> circles;
    GreatCircles::Samples samples;
    std::vector<CVec3> f_x, f_y;
  };

  /// The set's observations go by these angles, then by `count` circles; direction(c, theta) traces one.
  void choose_samples(Set& set, const std::vector<double>& angles, Index count,
                      const std::function<Vec3(Index, double)>& direction) const;
  AngularTable tabulate(const Set& set) const;
  AngularTable integrate_over_phi(const AngularTable& grid, int multiplier) const;

  Problem& problem_;
  Set plane_, grid_;
};

}  // namespace aureole
