// Ways to name the parts of a Config. The names and numbers are those of doc/options.md. All of these throw Error.
#pragma once

#include "io/list_files.hpp"
#include "model/alignment.hpp"
#include "shapes/cell_bodies.hpp"
#include "shapes/mesh.hpp"
#include "shapes/sampled_field.hpp"
#include "shapes/scene.hpp"
#include "shapes/sphere_list.hpp"

namespace aureole {

/// Such as named_shape("ellipsoid", {1, 2}).
Shape named_shape(const std::string& name, const std::vector<double>& numbers = {});
/// `name` is that of a shape that takes a file: read, mesh, spheres, scene or axisymmetric.
Shape shape_from_file(const std::string& name, const std::string& path);

/// A particle given cell by cell. Its box is the whole array, whose centre is the origin. The domains count from 1,
/// with 0 for an empty cell; x changes fastest and z slowest.
Shape voxel_array(const Int3& size, std::vector<std::int32_t> domains);

/// Such as named_beam("barton5", {2}).
Beam named_beam(const std::string& name, const std::vector<double>& numbers = {});

/// An iterative method, such as "bicgstab", for SolverConfig::method.
const MethodEntry* named_method(const std::string& name);

/// Optical constants in any of the forms of doc/inputs.md. `unit` is that of the first column, if the file lacks it.
Material material_from_file(const std::string& path, const std::string& unit = "");

/// In the words of doc/materials.md, such as named_material({"Au"}) or named_material({"ice", "250", "K"}).
Material named_material(const std::vector<std::string>& words);

/// The average over all orientations, by a rule that the program chooses.
inline OrientationRule random_orientation() { return {.alpha = {}, .automatic = true}; }

}  // namespace aureole
