#pragma once

#include <deque>

#include "system/scaled_system.hpp"

namespace aureole {

/// Watches the solves of one solution, and may lend them a start and keep their solutions.
class SolveHooks : public SolverMonitor {
 public:
  /// No vector leaves the start to the configuration. Products that it takes go into `spent`.
  virtual Vector start(Damping /*damping*/, LinearSystem& /*system*/, SolveReport& /*spent*/) { return {}; }
  virtual void finished(const Vector& /*x*/, LinearSystem& /*system*/, const SolveReport& /*report*/) {}
};

/// Takes a dipole moment to the field that excites it.
inline Complex per_polarizability(Complex alpha, Complex /*volume_chi*/) { return alpha == 0.0 ? 0 : 1.0 / alpha; }

/// Solves in the way that the problem's Bloch vector asks for.
SolveReport solve_system(const Problem& problem, LinearSystem& system, const SolverPlan& plan, Guess guess, Vector& x,
                         SolverMonitor& monitor);

/// One incident field on the particle, and the dipole moments that it excites.
class Solution {
 public:
  Solution(Problem& problem, const Frame& frame, Polarization polarization);
  /// Any field, solved for to its own tolerance.
  Solution(Problem& problem, Vector incident, Parity parity, double tolerance);
  /// Any field, which meets the polarizability that this frame's polarization would.
  Solution(Problem& problem, const Frame& frame, Polarization polarization, Vector incident);
  Solution(const Solution&) = delete;
  Solution& operator=(const Solution&) = delete;

  /// The first, where metal laminates need two.
  ScaledSystem& system() { return systems_.front(); }
  const ScaledSystem& system() const { return systems_.front(); }

  /// The unit vector of the polarization.
  CVec3 incident_direction() const;

  SolveReport solve(SolveHooks& hooks);

  /// In its place, takes moments that need not solve this problem, and the field that excites them.
  void assume(Vector dipoles, const Vector& exciting);

  // These need solve().
  const Vector& dipoles() const { return dipoles_; }
  /// The field of the light and of all other voxels.
  Vector exciting_field() const;
  Vector internal_field() const;
  /// The real part of a voxel's conjugate dipole times this is its share of the dissipation.
  Vector loss_field() const;
  /// The sum over voxels of |P|^2 times the absorbing part of the polarizability; see loss_weight.
  double dissipation() const;
  /// Each system's own solution x, if the configuration wants a gradient.
  std::span<const Vector> unknowns() const { return unknowns_; }
  const ScaledSystem& system(std::size_t number) const { return systems_.at(number); }

  Problem& problem;
  const Frame frame;
  const Polarization polarization;
  const std::unique_ptr<Source> light;
  SolverPlan solver;

 private:
  void add_systems(Parity parity);
  Vector first_guess(const ScaledSystem& system) const;
  Vector solve_one(ScaledSystem& system, SolveHooks& hooks, SolveReport& report);
  SolveReport go_deeper(ScaledSystem& system, Vector& x, SolveReport report, SolverMonitor& monitor);
  void blend(Vector other);
  Vector field_through(const VoxelPolarizability::Function& per_dipole) const;

  bool checks_shares_ = false;
  std::deque<ScaledSystem> systems_;
  Vector dipoles_;
  std::vector<Vector> unknowns_;
  Vector assumed_loss_field_;
  Vector mismatch_;  // of a pair: the field, less what the first system's polarizabilities make of the dipoles
};

}  // namespace aureole
