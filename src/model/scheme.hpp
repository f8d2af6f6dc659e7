// Which discretisation a run uses; doc/accuracy.md has the measurements behind the rules.
#pragma once

#include "model/config.hpp"

namespace aureole {

/// The configuration is at one wavelength and size, where the particle has these indices.
Discretisation choose_discretisation(const Config& config, std::span<const Complex> indices);

bool is_metal(Complex index);
/// One whose skin depth is far below its wavelength outside.
bool is_good_conductor(Complex index);
/// Where ADDA's point dipoles err by several percent or more on usual grids.
bool is_high_contrast(Complex index);

/// What the grid follows where it is left to the program.
WaveScale wave_scale(const Config& config, const Discretisation& discretisation);

/// See Grid::halo. Along z it is as much as fits above a substrate.
Int3 choose_halo(const Config& config, const Discretisation& discretisation);

}  // namespace aureole
