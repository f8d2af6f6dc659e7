// Beams as sums of plane waves, each of which a stack dresses. Lengths are in voxel sides.
#pragma once

#include "physics/direction_rule.hpp"
#include "system/source.hpp"

namespace aureole {

/// Incident waves whose directions have one polar angle.
using IncidentRing = std::vector<IncidentWave>;

/// The configuration's light, in this frame, for points up to `reach` from the particle's centre. No ring straddles the
/// lateral wavenumber `edge`, in units of k. Waves that never reach a stack are left out.
std::vector<IncidentRing> incident_rings(const Problem& problem, const Frame& frame, Polarization polarization,
                                         Reach reach, std::optional<double> edge = {});

/// A focus, or a Gaussian or Bessel beam over a stack.
std::unique_ptr<Source> make_beam_source(Problem& problem, const Frame& frame, Polarization polarization);

/// The light's power over the intensity to which cross sections are relative, in the user's units. For light without a
/// waist it is the unit area.
double beam_area(const Problem& problem);

}  // namespace aureole
