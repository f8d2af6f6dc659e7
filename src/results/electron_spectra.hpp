#pragma once

#include "results/cross_sections.hpp"

namespace aureole {

/// The arrays EELS and CL: the probabilities that an electron loses the photon's energy, and that a photon is emitted.
Dataset electron_probabilities(const CrossSections& sections, const Config& config);

}  // namespace aureole
