// Lists of orientations and of points.
#pragma once

#include "model/config.hpp"

namespace aureole {

inline constexpr Index max_field_points = 20'000'000;

/// The mean over these orientations. Their weights may have any sum. `source` names them in errors.
OrientationRule listed_orientations(std::vector<OrientationRule::Listed> listed, const std::string& source);

/// Takes the name of a file with rows of alpha, beta, gamma and perhaps a weight.
OrientationRule parse_orientation_list(Args& args);
/// Takes the name of a file with rows of x, y and z.
FieldPoints parse_point_list(Args& args);

}  // namespace aureole
