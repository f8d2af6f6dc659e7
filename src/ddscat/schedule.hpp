#pragma once

#include "ddscat/parameters.hpp"

namespace aureole::ddscat {

/// One orientation of the target.
struct View {
  double beta, theta, phi;  ///< In degrees.
  Axes target_axes;         ///< In the laboratory.
  Frame frame;              ///< The laboratory's axes in the target, as the library has them.
};

/// One wavelength and one radius.
struct Point {
  Index wavelength_number, radius_number;
  double wavelength, radius;
  double spacing;                ///< Of the lattice.
  double k;                      ///< The wavenumber in the ambient medium, times that spacing.
  std::vector<Complex> indices;  ///< Relative to that medium.

  double geometric_cross_section() const { return pi * square(radius); }
};

/// How the library's job serves a parameter file. The job sweeps over the distinct wavelengths and radii. An array has
/// another matrix for each direction of the light, so it also sweeps over those.
class Schedule {
 public:
  explicit Schedule(const Parameters& parameters);

  /// `options` says how and where to solve.
  Config config(const Config& options) const;

  /// What a point of the job stands for.
  struct Share {
    std::vector<Point> points;  ///< Those that have its wavelength and radius.
    Range views;
  };
  Share share_of(Index job_point) const;
  Point point(Index wavelength_number, Index radius_number) const;

  const Parameters& parameters() const { return parameters_; }
  /// PHI changes fastest, then BETA.
  const std::vector<View>& views() const { return views_; }
  const std::vector<Incidence>& incidences() const { return incidences_; }
  /// Those that are to be solved for, in ascending order.
  const std::vector<double>& wavelengths() const { return wavelengths_; }
  const std::vector<double>& radii() const { return radii_; }
  /// The library's domain for each of the target's crystals, from 0, and those domains.
  const std::vector<int>& domains() const { return domain_numbers_; }
  const CrystalDomains& crystal_domains() const { return domains_; }
  /// The target's sites as a list of voxels.
  Shape voxel_shape() const;
  /// With those of the parameters.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  void add_views();
  void add_domains();
  void check_spacing();
  void check_orders();
  Polarimetry polarimetry(std::vector<Incidence> incidences) const;

  const Parameters& parameters_;
  std::vector<double> wavelengths_, radii_;
  std::vector<View> views_;
  std::vector<Incidence> incidences_;
  std::vector<Index> first_views_;  // of each incidence, and the end
  bool sweeps_incidences_ = false;
  CrystalDomains domains_;
  std::vector<int> domain_numbers_;
  std::vector<std::string> notes_;
};

/// Of a periodic target with this lattice spacing.
Periods periods_of(const Target& target, double spacing, bool in_voxels);

}  // namespace aureole::ddscat
