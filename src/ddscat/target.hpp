// A target as DDSCAT describes it: sites on a lattice. Lengths are in lattice spacings, along DDSCAT's axes.
#pragma once

#include <map>

#include "ddscat/axes.hpp"
#include "ddscat/free_format.hpp"

namespace aureole::ddscat {

/// The materials along three principal axes, from 1, and the turn of those axes.
struct Crystal {
  std::array<int, 3> materials;
  Angles angles = {};
  friend auto operator<=>(const Crystal&, const Crystal&) = default;
};

struct Site {
  Triple<std::int32_t> cell;
  std::int32_t crystal;  ///< From 0.

  Int3 indices() const { return {cell.x, cell.y, cell.z}; }
};

struct SiteBox {
  Int3 low, size;
};

SiteBox box_round(std::span<const Site> sites);

struct Target {
  std::string keyword = {}, title = {};
  std::vector<Site> sites = {};
  SiteBox box = {};  ///< read_target sets it.
  Vec3 offset = {};  ///< The position of the cell 0 0 0.
  Axes axes = unturned;
  std::vector<Crystal> crystals = {};
  Vec3 periods = {};  ///< Along y and z; zero where there is none.
  /// The body that the sites stand for, along the library's axes, with a domain for each crystal. Its own size is in
  /// lattice spacings. Null if the sites are all that is known.
  std::function<Shape()> body = {};
  bool body_lacks_axes = false;         ///< Whether that body is right only for isotropic materials.
  std::vector<std::string> notes = {};  ///< Where the right results differ from DDSCAT's.

  int period_count() const { return int(periods.y > 0) + int(periods.z > 0); }
  /// The lattice spacing over the radius of the sphere of equal volume.
  double spacing_over_radius() const { return std::cbrt(4 * pi / (3 * double(sites.size()))); }
  /// The mean of the sites' cells.
  Vec3 mean_cell() const;
};

/// Reads the keyword and the parameters, and any file that they name, and makes the target.
Target read_target(FreeFormat& file);

// What follows serves the makers of targets.

/// The near field's files count them in 16 bits.
inline constexpr Index max_materials = 32767;

/// Numbers the distinct crystals of a target as they are met.
class CrystalNumbers {
 public:
  explicit CrystalNumbers(Target& target) : target_(target) {}
  std::int32_t operator()(const Crystal& crystal);

 private:
  Target& target_;
  std::map<Crystal, std::int32_t> numbers_;
};

/// From the first two; the second is made orthogonal to the first. `file` is where they were read.
Axes axes_from(const Vec3& first, const Vec3& second, const FreeFormat& file);
/// For the codes 1 to 6, whose first two axes are xy, xz, yx, yz, zx and zy.
Axes axes_of_code(Index code);
/// Those of the largest and the second moment of inertia.
Axes principal_axes(const Target& target);

/// Refuses a box with these sides if it is too large to hold.
void require_room(const Vec3& sides, const FreeFormat& file, double bytes_per_cell = 4 * sizeof(Site));
/// Puts the sites in the order in which the library keeps voxels. Of those in one cell, the last stays.
void sort_sites(Target& target);

}  // namespace aureole::ddscat
