// From materials, a host and lists of wavelengths or sizes to the plain numbers of one point.
#pragma once

#include "model/config.hpp"

namespace aureole {

/// A wavelength and a size; a size of zero is the configuration's own.
using SweepPoint = std::pair<double, double>;

std::vector<SweepPoint> points_of(const Config& config);
Config at_point(Config config, const SweepPoint& point);

/// The one point of a plain run. For a sweep, its most demanding point, whose grid and scheme serve them all.
Config resolve_optics(Config config);

}  // namespace aureole
