// ADDA's rules for the box and the voxel size.
#pragma once

#include <optional>

#include "shapes/shape.hpp"

namespace aureole {

struct Grid {
  Int3 box;
  Index jagged = 1;
  Vec3 sides{1, 1, 1};  ///< Of a voxel, in units of the longest.
  Symmetry symmetry;    ///< The shape's, less what the grid breaks.
  Int3 halo = {};       ///< The voxels that the box has on each side beyond the shape's own, for a filtered boundary.
  /// A periodic target that does not vary along an axis is held by one slice, of which its cell has so many.
  Int3 slices{1, 1, 1};
  Int3 period = {};  ///< The voxels in a period along x and y, where the grid was fitted to one.
  double spare = 0;  ///< The part of a voxel by which the shape is shorter along x than its own box.

  /// Of the shape's own box, as `-grid` counts them.
  Int3 cells() const { return box - halo - halo; }
  /// The shape's extent along x, in voxels.
  double span() const { return double(cells().x) - spare; }
};

struct GridRequest {
  std::optional<double> size, equivalent_radius, voxels_per_wavelength;
  Int3 cells;  ///< Before refinement by `jagged`; zero where the rules decide.
  Index jagged = 1;
  std::optional<Vec3> voxel_ratios;
  bool volume_correction = true;
  /// The grid of a like shape, whose whole numbers are kept: the voxels that span the shape or a period, and the halo.
  /// The box grows and shrinks by two cells at a time. So nothing jumps while the shape changes.
  std::optional<Grid> held;
};

/// What the wave and the discretisation ask of the grid.
struct WaveScale {
  double wavelength;
  double default_voxels_per_wavelength;
  Index min_default_cells = 16;
  bool encloses_shape = false;  ///< Sides are rounded up, not to the nearest.
  bool fits_height = false;     ///< Voxels shrink until a whole number of them span the shape along z.
};

/// The shape's extent along x in the user's units, if that does not depend on its voxels.
std::optional<double> known_extent(const Shape& shape, const GridRequest& request);

/// The least count from `cells` on that has the parity of `like`.
constexpr Index with_parity_of(Index like, Index cells) { return cells + ((cells ^ like) & 1); }

Grid choose_grid(const Shape& shape, const GridRequest& request, const WaveScale& wave);

/// Of a grid that fits the shape's height, with at least so many cells along x.
Index fitted_layers(const Shape& shape, const GridRequest& request, Index cells_along_x);

struct VoxelScale {
  double side;    ///< The longest side of a voxel.
  double extent;  ///< The particle's length along x.
  bool volume_corrected;
};

/// `filled` is the particle's volume in voxels.
VoxelScale choose_scale(const Shape& shape, const GridRequest& request, const WaveScale& wave, const Grid& grid,
                        double filled);

}  // namespace aureole
