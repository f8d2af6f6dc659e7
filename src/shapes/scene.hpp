// Bodies that are placed, turned, rounded, coated, joined and subtracted, as doc/shapes.md describes.
#pragma once

#include <map>

#include "shapes/shape.hpp"

namespace aureole {

/// What $name stands for in a scene, in place of the scene's own defaults.
using SceneParameters = std::map<std::string, double>;

/// From the text of a scene file, in the user's units. Its entries `given: i` stand for given[i].
Shape scene_from_text(const std::string& text, const std::vector<Shape>& given = {},
                      const SceneParameters& parameters = {});

}  // namespace aureole
