// What partly oriented particles give at each elevation. The bases are those of observables/stokes.hpp: h is
// horizontal, and v lies in the vertical plane of the light's direction k.
#pragma once

#include "model/config.hpp"
#include "observables/stokes.hpp"
#include "results/dataset.hpp"

namespace aureole {

/// Each matrix takes the incident Stokes vector to areas, in the user's units.
struct AlignedResponse {
  MuellerMatrix extinction{};
  MuellerMatrix backscatter{};  ///< The phase matrix, for which the light returns with the basis (v, -h).
  MuellerMatrix powers{};       ///< The first row is absorption, and the second scattering.
  /// The first three rows are along v, h and k: Csca times the asymmetry vector, and 8 pi k times the torque.
  MuellerMatrix recoil{}, torque{};

  static constexpr int absorbed = 0, scattered = 1;
  void add(double weight, const AlignedResponse& term);
  /// No light has a negative absorption. That of U and V is a difference, whose noise a faint absorber would show.
  void bound_absorption();
  /// In the basis that is turned by this many radians from v towards h.
  AlignedResponse turned(double angle) const;
};

/// The row's value for linear light along v if `q` is 1, and along h if it is -1.
inline double for_linear_light(const MuellerMatrix& matrix, int row, double q) {
  return matrix[4 * row] + q * matrix[4 * row + 1];
}
/// 4 pi dCsca/dOmega backwards, where each of the two polarizations is named like that.
inline double radar_cross_section(const MuellerMatrix& backscatter, double sent, double received) {
  return 2 * pi * (for_linear_light(backscatter, 0, sent) + received * for_linear_light(backscatter, 1, sent));
}

/// The additive arrays, over this axis, from which Observables::derive takes all others.
Dataset to_dataset(std::span<const AlignedResponse> responses, const Axis& elevations, const WantedResults& wanted);

/// Those with one number for each elevation.
std::vector<const Array*> arrays_by_elevation(const Dataset& results);

}  // namespace aureole
