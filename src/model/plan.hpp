#pragma once

#include "model/particle.hpp"
#include "physics/interaction.hpp"
#include "physics/periodic_cell.hpp"
#include "solvers/driver.hpp"

namespace aureole {

/// A Config with every default resolved for its particle. Lengths are in lattice units.
struct Plan {
  Particle particle;
  PolarizabilityModel polarizability;
  InteractionModel interaction;
  std::optional<Substrate> substrate;
  std::optional<PeriodicCell> cell;
  Frame laboratory, frame;  ///< The second is as the particle sees it, for a fixed orientation.
  Symmetry symmetry;
  std::vector<Polarization> polarizations;  ///< Those that are solved for.
  std::optional<ScatteringPlane> plane;
  Index theta_steps = 0, theta_rows = 0;
  bool direct_product = false;
  bool symmetric_matrix = true;  ///< Reciprocity makes it so, and the quickest solvers need it.
  /// Where a Bloch vector ends that symmetry, the mirrors that restore it; see system/reversed_system.hpp.
  std::vector<int> reversing_axes;
  SolverPlan solver;
  int concurrent_solves = 1;  ///< Threads that each take orientations of their own.
  std::vector<std::string> warnings;

  double theta(Index row) const { return 180 * double(row) / double(theta_steps); }
};

/// The solver is left for choose_solver, as it depends on the hardware.
Plan make_plan(const Config& config, Particle particle);

}  // namespace aureole
