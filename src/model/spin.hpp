#pragma once

#include "model/config.hpp"
#include "model/particle.hpp"

namespace aureole {

/// How an aligned particle spins.
struct Spin {
  Vec3 axis;    ///< In the particle's frame.
  double tilt;  ///< Of the axis from the vertical, in degrees.
  Vec3 centre;  ///< Of mass, in voxel sides from the centre of the box. It may be left out if no torque is wanted.
};

/// Light whose path has this polar angle and azimuth about the axis, in radians. Y lies across the axis.
Frame frame_about(const Vec3& axis, double zenith, double azimuth);

/// Without a tilt of its own, an Alignment keeps the axis of greatest inertia upright, with its largest component
/// positive. Where two axes share that inertia the third lies level, and where all three do z stays upright. The mass
/// is found from the shape, so that all grids agree. Collective.
Spin spin_of(const Config& config, const Particle& particle, Communicator& ranks);

}  // namespace aureole
