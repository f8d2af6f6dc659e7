#pragma once

#include <memory>

#include "model/scheme.hpp"
#include "physics/lattice.hpp"
#include "shapes/interface.hpp"

namespace aureole {

struct TensorMaterials;

/// The particle on its grid.
struct Particle {
  Grid grid;
  Discretisation discretisation;
  std::string derivation;  ///< Its shape's.
  Voxels voxels;
  std::vector<CutVoxel> cuts;  ///< This rank's materials after the domains.
  std::vector<Interface> interfaces;
  VoxelScale scale{};
  Lattice lattice{};
  std::vector<CVec3> indices;         ///< By domain, along its principal axes.
  std::vector<double> domain_voxels;  ///< Over all ranks.
  double filled = 0;                  ///< Its volume in voxels.
  double mean_chord = 0;              ///< The mean length of an unbroken row of material along x, in voxels.

  std::shared_ptr<const TensorMaterials> tensors;  ///< Null if all principal axes are real and plain.
  bool has_symmetric_tensors = true;

  bool mirrors_x = false, mirrors_y = false;  ///< Whether its voxels and materials have these mirror planes.
  bool mirrors_z = false;                     ///< The same, but never where ranks share the layers.

  struct GranuleSummary {
    std::uint64_t seed;
    double diameter;
    std::vector<Vec3> centres;
  };
  std::optional<GranuleSummary> granules;

  /// For a domain from 1, or the outside.
  bool is_isotropic(int domain) const {
    const CVec3 m = domain == outside ? CVec3{} : indices[domain - 1];
    return m.x == m.y && m.x == m.z;
  }
  /// False for a magneto-optic one.
  bool is_reciprocal() const { return has_symmetric_tensors; }

  /// From 0.
  int domain_of(int material) const {
    return material < std::ssize(indices) ? material : cuts[material - indices.size()].main_domain() - 1;
  }

  /// For logs and records, which leave out an array's index for each voxel.
  std::span<const CVec3> listed_indices() const {
    constexpr std::size_t most_listed = 256;
    return std::span(indices).first(indices.size() <= most_listed ? indices.size() : 0);
  }

  /// Of the sphere of equal volume, in the user's units.
  double equivalent_radius() const { return scale.side * std::cbrt(3 * filled * lattice.voxel_volume() / (4 * pi)); }
  double size_parameter() const { return lattice.k * equivalent_radius() / scale.side; }
  double geometric_cross_section() const { return pi * square(equivalent_radius()); }
  /// What takes a cross section from lattice units to the user's, and from one slice of a cell to the whole.
  double unit_area() const { return square(scale.side) * cell_count(grid.slices); }
  double voxels_per_wavelength() const { return 2 * pi / lattice.k; }
};

/// The voxels that are at least half full, each of its main domain: what a file of the shape lists.
Voxels solid_voxels(const Particle& particle, Communicator& ranks);

Discretisation discretisation_of(const Config& config);
Grid choose_grid(const Config& config);
/// The particle's extent along x on this grid, if its size follows from the grid and its voxels hold its exact volume.
double nominal_extent(const Config& config, const Grid& grid);
/// What -grid would have to be to give this grid.
inline Index cells_across(const Grid& grid) { return Index(grid.span()) / grid.jagged; }
/// `alike`, if not null, has the same shape, grid and discretisation, and lends its voxels.
Particle make_particle(const Config& config, const Grid& grid, const Context& context, const Particle* alike);

}  // namespace aureole
