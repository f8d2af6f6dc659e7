#pragma once

#include "shapes/sampled_field.hpp"

namespace aureole {

/// The distance from a body's surface, negative inside, in its own lengths and at least `margin` beyond its box. The
/// nodes are about a hundredth of the box apart. It takes some tenths of a second.
SampledField distance_field(const Shape& shape, double margin);

}  // namespace aureole
