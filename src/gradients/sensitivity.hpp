// The adjoint solve. With P = alpha u and u = E + G P, let a real F change by Re(h . dP + g . du) at fixed inputs.
// Solve Q = g + alpha^T v, where v = h + G^T Q. Then for any change of the inputs
//
//   dF = Re[v . d(alpha) u + Q . (dE + dG P)] + the change of F at fixed P and u.
//
// Only absorption has a g. In that form it owes nothing to alpha itself, and is regular in an empty voxel.
#pragma once

#include "gradients/canvas.hpp"
#include "results/adjoint.hpp"

namespace aureole {

/// A solution's fields on a canvas. A metal with a smooth boundary has two systems, whose solutions are blended.
struct Excitation {
  Excitation(const Solution& solution, const Canvas& canvas);

  struct Part {
    Vector dipoles, exciting;
    Complex share = 1;
  };
  const Solution& solution;
  Vector incident;
  std::vector<Part> parts;
  Vector dipoles, exciting;  ///< Of the blend.
};

/// How one objective answers a change in one solution's equations.
struct Sensitivity {
  struct Part {
    VoxelField field;    ///< v, on the canvas.
    Vector dipoles;      ///< Q, on the particle.
    Vector incident, x;  ///< Of its solve, on the particle.
  };
  std::vector<Part> parts;
  double by_reversed_weight = 0;  ///< The derivative by that weight of the blend.
  VoxelField inner;               ///< That of the Adjoint.
};

struct AdjointSolve {
  std::string name;         ///< Among the solves of a job.
  bool is_smooth_in_sweep;  ///< Whether its neighbours give it a start.
  const Sensitivity* of_y;  ///< The same objective's, if this is for X.
};

/// Solves for each system once, and adds that to the report. Collective.
Sensitivity sensitivity_of(Adjoint adjoint, const Excitation& excitation, const Canvas& canvas,
                           const AdjointSolve& solve, SolveReport& report);

/// Its multiple of a voxel's dipole moment is the voxel's own share of the field within it.
VoxelPolarizability::Function own_field_of(const Plan& plan);

}  // namespace aureole
