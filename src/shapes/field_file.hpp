#pragma once

#include <string>
#include <vector>

#include "shapes/voxels.hpp"

namespace aureole {

/// This rank's part of a file laid out like IntField: a row for each voxel in file order, whose last six of ten numbers
/// are the field.
std::vector<Complex> read_field_file(const std::string& path, const Voxels& voxels);

}  // namespace aureole
