#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/args.hpp"
#include "shapes/voxels.hpp"

namespace aureole {

inline constexpr int outside = 0;
inline constexpr int most_domains = 60;

/// A particle given as cells, not as a body with a surface.
struct CellList {
  Int3 extent;  ///< Zero along x if the grid decides.
  /// The runs in some layers of a box at least as large as the extent, in file order.
  std::function<std::vector<Run>(const Int3& box, Range layers)> runs;
};

/// Lengths are in units of the extent along x, and the origin is the centre of the bounding box.
struct Shape {
  std::string name = {};
  std::vector<std::string> arguments = {};
  Vec3 extent{1, 1, 1};
  std::optional<double> volume = {};
  std::optional<double> own_size = {};  ///< The extent along x in the user's units, if the shape sets it.
  int domains = 1;
  Symmetry symmetry = {};
  /// The domain at a point, from 1, or `outside`. The boundary counts as inside.
  std::function<int(Vec3)> domain_at = {};
  std::optional<CellList> cells = {};      ///< In place of domain_at.
  std::vector<double> sphere_layers = {};  ///< For concentric spheres, each domain's outer diameter.
  std::vector<std::string> warnings = {};
};

struct ShapeEntry {
  std::string_view name, usage, help;
  Shape (*make)(Args&);
};

/// Every shape, by name.
std::span<const ShapeEntry> all_shapes();

/// The shape that the arguments name and describe, such as {"ellipsoid", "1", "2"}.
Shape make_shape(Args& args);

}  // namespace aureole
