// Amplitude and Mueller matrices in the conventions of Bohren & Huffman (1983), chapter 3.
#pragma once

#include <array>

#include "physics/frame.hpp"

namespace aureole {

using AmplitudeMatrix = std::array<Complex, 4>;  ///< S1 to S4.
using MuellerMatrix = std::array<double, 16>;    ///< By rows, not normalised.

/// A direction of observation, in the particle's frame.
struct Observation {
  Vec3 direction;
  Vec3 perpendicular;  ///< To the scattering plane.
  Complex phase = 1;   ///< That a beam with a vortex gains from turning into that plane.
};

enum class ScatteringPlane {
  yz,         ///< Holds the propagation and the Y polarization; theta is measured from the former.
  through_z,  ///< Holds the propagation and the laboratory's z axis; theta is measured from the latter.
};

/// Angles are in degrees.
Observation observe_in_plane(const Frame& frame, ScatteringPlane plane, int vorticity, double theta);
/// With polar axis along the beam, or along z if `from_surface`.
Observation observe_at(const Frame& frame, bool from_surface, int vorticity, double theta, double phi);

/// Whether the range of theta up to 180 degrees tells all about the plane.
bool half_plane_suffices(const Frame& frame, ScatteringPlane plane, const Symmetry& symmetry);

/// From the amplitudes that the frame's X and Y polarizations give.
AmplitudeMatrix amplitude_matrix(const Frame& frame, const Observation& observation, const CVec3& f_x,
                                 const CVec3& f_y);

MuellerMatrix mueller_matrix(const AmplitudeMatrix& s, double scale = 1);

}  // namespace aureole
