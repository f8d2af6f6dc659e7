#pragma once

#include "sim/excitation.hpp"
#include "sim/result.hpp"

namespace aureole {

/// The scattering matrices of a fixed orientation: in a plane, on a grid, and integrated over phi.
class AngularTables {
 public:
  explicit AngularTables(Problem& problem);

  /// Takes the far field of one polarization.
  void observe(const Excitation& solved);
  std::vector<Named<AngularTable>> finish() const;

 private:
  struct Set {
    std::vector<double> theta, phi;
    std::vector<Observation> observations;
    std::vector<CVec3> f_x, f_y;
  };

  AngularTable tabulate(const Set& set) const;
  AngularTable integrate_over_phi(const AngularTable& grid, int multiplier) const;

  Problem& problem_;
  Set plane_, grid_;
};

}  // namespace aureole
