// ADDA's files of angles. A file that is absent under its default name means the stock values.
#pragma once

#include <optional>
#include <string>

#include "model/config.hpp"

namespace aureole {

/// The most directions in a grid or an integral over the sphere, and the most pairs of beta and gamma in an average.
inline constexpr Index max_directions = 20'000'000, max_orientations = 1'100'000;

OrientationRule read_orientation_rule(const std::optional<std::string>& path);
std::optional<SphereRule> read_sphere_rule(const std::optional<std::string>& path);
AngleGrid read_angle_grid(const std::optional<std::string>& path, bool integrates_phi);

}  // namespace aureole
