// The directions of scattering that a parameter file lists, and DDSCAT's bases of polarization for them.
#pragma once

#include "model/polarimetry.hpp"

namespace aureole::ddscat {

/// Even steps, but for the last, which ends on `last`.
struct AngleSteps {
  double first = 0, last = 0, step = 0;
  Index count = 1;

  double at(Index i) const { return i == count - 1 ? last : first + double(i) * step; }
};

/// A plane of an isolated target, a cone of one with one period, or an order of one with two.
struct DirectionRow {
  std::string place;  ///< In the parameter file.
  double phi = 0;
  std::array<Index, 2> orders{};
  AngleSteps angles = {};  ///< theta in a plane, or zeta round a cone.
};

struct Direction {
  Detector detector;
  std::array<double, 2> angles;  ///< As they are printed, in degrees.
};

struct Directions {
  std::vector<DirectionRow> rows;
  bool in_target_frame = false;
  Vec3 periods;                        ///< The target's.
  std::array<Complex, 2> jones{1, 0};  ///< e01, along y and z of the laboratory.

  /// For the laboratory's axes in a view, and the wavenumber times the lattice spacing. Throws if an order is closed.
  std::vector<Direction> in_view(const Frame& view, double k) const;
};

/// How near an order of diffraction other than zero is to opening: the least |1 - sine| among them, and at most 1.
double distance_to_opening(const Vec3& periods, const Frame& view, double k);

}  // namespace aureole::ddscat
