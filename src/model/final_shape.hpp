// From the shape as it was named to the body that is cut into voxels.
#pragma once

#include "core/memo.hpp"
#include "model/config.hpp"

namespace aureole {

/// A sweep asks for each shape many times.
using ShapeMemo = Memo<std::string, Shape>;

/// Draws a random shape, gives a metal's cells a surface, coats the body and turns it, and restates the size and the
/// grid for the result. The dispersion must be resolved. Configurations of one `family` differ in size and wavelength
/// only.
Config settle_shape(Config config, ShapeMemo& memo, Index family = 0);

}  // namespace aureole
