#pragma once

#include <optional>
#include <string>
#include <vector>

#include "observables/near_point.hpp"
#include "observables/romberg.hpp"
#include "observables/scattering_matrix.hpp"
#include "system/energy_balance.hpp"

namespace aureole {

template <class Value>
struct Named {
  std::string name;
  Value value;
};

/// Areas are in the user's units. Vectors are in the basis (e_x, e_y, direction), or the laboratory's over a substrate.
struct CrossSections {
  double extinction = 0, absorption = 0;
  double unabsorbed = 0;  ///< Their difference, with all its digits.
  std::optional<double> scattering;
  std::optional<Vec3> scattering_vector, asymmetry;

  std::optional<DecayRates> decay;

  /// 8 pi times the force of the incident field, and -8 pi times that of the scattered one.
  struct Pressure {
    Vec3 incident, scattered;
  };
  std::optional<Pressure> pressure;

  std::vector<Named<double>> derived;

  /// The integral of which `scattering` is 4 pi times the mean, if the angles cover only part of the sphere.
  std::optional<double> scattering_in_cone;
  /// Estimates for each of these numbers, if the grid was refined.
  std::shared_ptr<const CrossSections> errors;

  SolveReport solve;
};

/// Rows of matrices by angle in degrees. Columns that do not apply are empty.
struct AngularTable {
  std::vector<double> theta, phi;
  std::vector<AmplitudeMatrix> amplitude;
  std::vector<MuellerMatrix> mueller;
  std::vector<double> error;
};

struct Quadrature {
  AngleRule outer, inner;
  RombergReport report;
};

struct Polarized {
  double extinction, absorption, unabsorbed, iterations = 0;
};

struct SweepRow {
  double wavelength, equivalent_radius;
  bool failed, converged;
  std::array<Polarized, 2> by_polarization;  ///< Y, then X. Both hold an orientation average.
};

struct OrientationRow {
  Orientation orientation;
  std::array<Polarized, 2> by_polarization;
};

/// Names are the endings of ADDA's file names, such as "-Y", "_scatgrid" or none.
struct Result {
  std::vector<Named<CrossSections>> cross_sections;
  std::vector<Named<AngularTable>> tables;
  std::vector<Named<Quadrature>> quadratures;
  std::optional<double> average_error;  ///< Relative, of Cext, from the quadrature over orientations.
  Matrix t_matrix;
  std::vector<SweepRow> sweep;
  std::vector<OrientationRow> orientations;  ///< If they were listed.
  SolveReport solves;
  std::vector<std::string> warnings;
};

inline std::string suffix(Polarization polarization) {
  return std::array{"-Y", "-X", "-P"}.at(std::size_t(polarization));
}

}  // namespace aureole
