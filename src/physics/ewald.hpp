// Ewald's split of g = exp(ikR)/R = (2/sqrt pi) times the integral over s of exp(-R^2 s^2 + k^2 / 4 s^2). The part with
// s above eta is short in space, and the rest is short in wavenumber: Ewald, Ann. Phys. 369, 253 (1921).
#pragma once

#include "physics/periodic_cell.hpp"

namespace aureole {

class EwaldSplit {
 public:
  /// It chooses eta for sums over this cell's images at many offsets.
  EwaldSplit(double k, const PeriodicCell& cell);

  /// Beyond this distance, and this lateral wavenumber, the two parts are below 1e-7 of their size.
  double reach() const { return cutoff_in_widths / eta_; }
  double bandwidth() const { return std::hypot(k_, 2 * cutoff_in_widths * eta_); }

  /// D^n of the short part for n < 3, where D = (1/R) d/dR. At zero distance, where a dipole leaves itself out, it is
  /// what cancels the long part.
  std::array<Complex, 3> short_part(double distance) const;
  /// The long part's transform over x and y, and its first two derivatives along z.
  std::array<Complex, 3> long_part(Complex lateral2, double z) const;

 private:
  static constexpr double cutoff_in_widths = 4.4;
  double k_, eta_;
};

}  // namespace aureole
