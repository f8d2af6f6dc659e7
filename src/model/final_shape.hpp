// From the shape as it was named to the body that is cut into voxels.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "model/config.hpp"

namespace aureole {

/// Keeps the shapes that were last made, as a sweep asks for each many times. Threads may share it.
class ShapeMemo {
 public:
  Shape get(const std::string& key, const std::function<Shape()>& make);

 private:
  std::mutex mutex_;
  std::map<std::string, Shape> shapes_;
};

/// Draws a random shape, gives a metal's cells a surface, coats the body and turns it, and restates the size and the
/// grid for the result. The dispersion must be resolved. Configurations of one `family` differ in size and wavelength
/// only.
Config settle_shape(Config config, ShapeMemo& memo, Index family = 0);

}  // namespace aureole
