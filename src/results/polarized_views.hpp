#pragma once

#include "model/polarimetry.hpp"
#include "physics/gauss_rule.hpp"
#include "results/dataset.hpp"
#include "system/solution.hpp"

namespace aureole {

/// What the views of one incidence show. Every result follows from sums that are linear in the dipole moments, so
/// these are taken once for each solve, and mixed for each view and polarization.
class PolarizedViews {
 public:
  PolarizedViews(Problem& problem, const Incidence& incidence);

  /// The laboratory's axes in a view.
  const Frame& frame(Index turn) const { return frames_[turn]; }
  /// Of the integrals over directions.
  Index nodes() const { return std::ssize(sphere_.weights); }

  /// Takes the dipole moments that a plane wave with this polarization excites in this system. Those that are added
  /// must be orthonormal, and span the polarizations of all views. Collective.
  void add(const CVec3& polarization, Vector dipoles, const ScaledSystem& system, Index iterations);

  /// Areas are in the user's units. Vectors have components along the beam, the real part of the first polarization,
  /// and their cross product. Collective.
  Dataset measure(Index turn) const;

 private:
  /// Of P exp(-ik n . r), for each direction n; then with each coordinate of r from the pivot as a factor.
  struct Sums {
    std::vector<CVec3> plain;
    std::array<std::vector<CVec3>, 3> weighted;
  };
  struct Solved {
    CVec3 polarization;
    Vector dipoles, losses;
    Sums sums;
    std::vector<Sym3> inverse_polarizabilities;
    Index iterations;
  };
  struct Powers;

  /// What each solve contributes to a polarization.
  std::vector<Complex> shares_of(const CVec3& polarization) const;
  Powers powers_of(const CVec3& polarization) const;
  void add_powers(Index turn, Dataset& results) const;
  void add_detectors(Index turn, Dataset& results) const;
  void add_dipoles(Index turn, Dataset& results) const;

  Problem& problem_;
  const Polarimetry& asked_;
  double k_;
  std::vector<Frame> frames_;
  std::vector<std::vector<Detector>> detectors_;  // by turn
  SphereNodes sphere_;                            // empty for an array
  std::vector<CVec3> wavevectors_;                // forwards, backwards, the sphere's, and each turn's detectors
  std::vector<Solved> solved_;
  std::array<std::array<Complex, 2>, 2> losses_{};  // P_l^H W P_m for the absorbing part W
};

}  // namespace aureole
