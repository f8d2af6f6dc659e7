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
/// In an option or a file, where a larger number is surely something else.
inline constexpr int max_domains = 1'000'000;

/// A particle given as cells, not as a body with a surface.
struct CellList {
  Int3 extent;  ///< Zero along x if the grid decides.
  /// The runs in some layers of a box at least as large as the extent, in file order.
  std::function<std::vector<Run>(const Int3& box, Range layers)> runs;
};

/// The domain by the coordinate along a line.
using DomainsOnLine = std::function<int(double)>;

/// A body's own x, y and z, in the particle's frame.
using Axes = std::array<Vec3, 3>;
inline constexpr Axes unturned{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

/// The material along each of those axes, by its place from 0 among those that are given.
using AxisMaterials = std::array<int, 3>;
constexpr bool is_one_material(const AxisMaterials& m) { return m[0] == m[1] && m[0] == m[2]; }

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
  /// In its place, where a whole line along an axis, through this point, costs little more than the point.
  std::function<DomainsOnLine(const Vec3&, int axis)> on_line = {};
  std::optional<CellList> cells = {};          ///< In place of both.
  std::vector<double> sphere_layers = {};      ///< For concentric spheres, each domain's outer diameter.
  std::optional<Vec3> recorded_spacings = {};  ///< The ratios of a cell's sides, if its file states them.
  std::string anisotropic_row = {};            ///< The file and line of the first cell with a material for each axis.
  /// By domain, the axes in which its anisotropic material is given. Empty if none is turned.
  std::vector<Axes> domain_axes = {};
  std::vector<AxisMaterials> domain_materials = {};  ///< Empty if each domain has the material of its own number.
  std::vector<std::string> warnings = {};

  /// For a random shape: the one of this seed. Until one is drawn, only the name, arguments and domains may be set.
  std::function<Shape(std::uint64_t)> draw = {};
  std::optional<std::uint64_t> seed = {};  ///< By which it was drawn.
  /// For each domain, the words that -m would take for it, if the shape names its materials.
  std::vector<std::vector<std::string>> materials = {};
  std::string derivation = {};  ///< How it was drawn, coated or turned, for the log and for checkpoints.
  bool was_cells = false;       ///< Its surface is reconstructed from a list of cells.

  // For shapes/compose.hpp. It works without the functions, but they make it exact or quicker.
  Vec3 centre = {};  ///< Of the bounding box, in the coordinates and units of `own_size`.
  /// The greatest product of a point of the body with this unit vector.
  std::function<double(const Vec3&)> reach = {};
  /// Points just inside and just outside the surface, on every part however small.
  std::function<std::vector<Vec3>()> landmarks = {};
  /// The turned body. Its `own_size` and `centre` are in this shape's lengths.
  std::function<Shape(const Axes&)> turn = {};
  /// Likewise the body whose surface lies this far out, or in if negative, as one domain; none if that is not simple.
  std::function<std::optional<Shape>(double)> offset = {};
};

/// Asks a shape for the domains on a line along an axis.
class Probe {
 public:
  Probe(const Shape& shape, const Vec3& point, int axis)
      : shape_(shape), point_(point), axis_(axis), line_(shape.on_line ? shape.on_line(point, axis) : nullptr) {}

  int at(double coordinate) const {
    if (line_) return line_(coordinate);
    return shape_.domain_at(
        {axis_ == 0 ? coordinate : point_.x, axis_ == 1 ? coordinate : point_.y, axis_ == 2 ? coordinate : point_.z});
  }

 private:
  const Shape& shape_;
  Vec3 point_;
  int axis_;
  DomainsOnLine line_;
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
