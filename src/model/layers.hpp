// From the user's films to a stack round the particle.
#pragma once

#include "model/particle.hpp"

namespace aureole {

/// Makes films of the layers, at the configuration's wavelength. For a buried particle it then names the medium that
/// holds it as the host, to which resolve_dispersion makes all indices relative.
void resolve_layers(Config& config);

/// The substrate in voxel sides, given its depth in those. Throws if the particle or a dipole is not within one medium.
Substrate place_substrate(const LightConfig& light, const Particle& particle, double depth);

/// From the particle's centre to the nearest interface, in the user's units.
double room_for_particle(const Substrate& substrate);

}  // namespace aureole
