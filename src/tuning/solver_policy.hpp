// What the solver does when the user leaves it open.
#pragma once

#include "matvec/convolution.hpp"
#include "model/laminate.hpp"
#include "model/plan.hpp"

namespace aureole {

SolverPlan choose_solver(const Config& config, const Plan& plan);

/// The parity of a plane wave, and so of all that the solver makes from it, where the particle has a mirror plane.
Parity field_parity(const Config& config, const Particle& particle, const Frame& frame, Polarization polarization);

/// Those across which the solver may fold the problem.
std::vector<int> mirror_axes(const Config& config, const Plan& plan);

/// A homogeneous medium whose circulant inverse preconditions some of the domains.
struct ReferenceMedium {
  CVec3 root;                 ///< The square root of its damped polarizability.
  std::vector<bool> domains;  ///< Empty for all.
  /// Its permittivity, if the voxels are to be scaled by their contrast with it.
  std::optional<Complex> embedding = {};
  /// Set if the voxels are to scatter in it by their share of this. Then it is the only medium.
  std::optional<Complex> undamped_polarizability = {};
};

std::vector<ReferenceMedium> reference_media(const Plan& plan, Preconditioner kind, Damping damping);

/// For ConvolutionSpec::slab; empty unless the solver inverts one.
std::vector<double> slab_shares(const Plan& plan);

/// |x| / |b| in the scaled system, generously.
double expected_amplification(const Particle& particle);

/// Cabs over Cext, roughly.
double expected_absorption_share(const Particle& particle);

/// For a result that is this small a share of the sums that it is a part or the difference of. A solver that is left to
/// the program, or has a preconditioner or single precision, goes that far; the textbook methods stop where ADDA's do.
double tolerance_for_share(double share, const Config& config);

}  // namespace aureole
