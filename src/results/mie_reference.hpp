#pragma once

#include "model/particle.hpp"
#include "results/dataset.hpp"

namespace aureole {

/// The exact efficiencies of the layered sphere that the particle stands for. They need no solve.
Dataset mie_dataset(const Config& config, const Particle& particle);

}  // namespace aureole
