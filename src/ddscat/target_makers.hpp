// A function for each kind of target. It reads its parameters, and gives the sites in the order of sort_sites.
#pragma once

#include "ddscat/target.hpp"

namespace aureole::ddscat {

struct TargetInput {
  FreeFormat& file;  ///< At the line of parameters.
  /// The periods of an array stand between its cell's numbers and a file's name. Calling this passes them.
  std::function<void()> read_periods;
};

enum class Optics { isotropic, anisotropic };

// In bodies.cpp.

Target ellipsoids(const TargetInput& input, int count, Optics optics);
Target concentric_ellipsoids(const TargetInput& input);
Target ellipsoid_in_prism(const TargetInput& input);
Target superellipsoid(const TargetInput& input);
Target onion(const TargetInput& input);
Target two_spheroids(const TargetInput& input);
Target cylinder(const TargetInput& input);
Target uniaxial_cylinder(const TargetInput& input);
Target capped_cylinder(const TargetInput& input);
Target hexagonal_prism(const TargetInput& input, Optics optics);
Target triangular_prism(const TargetInput& input);
Target tetrahedron(const TargetInput& input);
Target octahedron(const TargetInput& input);

// In slabs.cpp.

Target prism(const TargetInput& input, Optics optics);
Target layered_slab(const TargetInput& input);
Target slab_with_hole(const TargetInput& input);
Target disk_on_slabs(const TargetInput& input, int slabs);
Target two_blocks(const TargetInput& input);
Target three_blocks(const TargetInput& input);
Target line_on_slabs(const TargetInput& input);

// In listed_targets.cpp.

/// Anisotropic ones also have the angles of their crystals.
Target listed_sites(const TargetInput& input, Optics optics);
Target listed_cell(const TargetInput& input, Optics optics);
Target listed_spheres(const TargetInput& input, Optics optics);
Target cell_of_spheres(const TargetInput& input);
Target listed_blocks(const TargetInput& input);
Target thirteen_blocks(const TargetInput& input);

}  // namespace aureole::ddscat
