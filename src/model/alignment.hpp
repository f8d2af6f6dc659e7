// Partly oriented particles: how they are asked for, and the directions in which they are seen.
#pragma once

#include "model/config.hpp"

namespace aureole {

/// For LightConfig::average.
inline OrientationRule partial_orientation(const Alignment& alignment) {
  return {.alpha = {}, .automatic = true, .alignment = alignment};
}

/// The angles of the light's path above the horizontal, in degrees: those that are asked for, or the usual ones.
std::vector<double> elevations_of(const WantedResults& wanted);
/// Of the phase matrix's zenith angle and azimuth, over 180 degrees.
Index phase_matrix_steps(const WantedResults& wanted);

/// A part of validate().
void check_alignment(const Config& config);

}  // namespace aureole
