#pragma once

#include "ddscat/directions.hpp"
#include "ddscat/target.hpp"

namespace aureole::ddscat {

/// In degrees.
struct AngleRange {
  double least, most;
  Index count;
};

/// What ddscat.par says, with the files that it names.
struct Parameters {
  std::string text;
  bool torque;
  std::string solver, fft, polarizability;  ///< Keywords. The first two are only printed.
  Target target;
  std::vector<Material> materials;

  enum class NearField { none, electric, both } near_field = NearField::none;
  Vec3 lower_margins, upper_margins;  ///< In units of the target's extents.

  double tolerance;
  std::optional<Index> max_iterations;
  double gamma;                            ///< Serves only for a warning: the sums over an array's images are exact.
  double etasca;                           ///< Only printed: integrals over directions are exact.
  std::vector<double> wavelengths, radii;  ///< The former are in vacuum.
  double ambient_index = 1;
  int polarizations;
  bool writes_views;  ///< IWRKSC.
  AngleRange beta, theta, phi;
  Index first_wavelength, first_radius, first_view;
  std::vector<int> elements;  ///< Of the Mueller matrix, such as 21.
  Directions directions;

  std::vector<std::string> notes;  ///< Where the results differ from DDSCAT's.

  Index views() const { return beta.count * theta.count * phi.count; }
};

/// Of versions 7.0 to 7.3.
Parameters read_parameters(const std::string& path);

}  // namespace aureole::ddscat
