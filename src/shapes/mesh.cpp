// A body inside a closed surface of triangles.
#include <bit>
#include <memory>
#include <mutex>
#include <numeric>

#include "core/module.hpp"
#include "shapes/bounds.hpp"
#include "shapes/triangles.hpp"

namespace aureole {
namespace {

struct Closure {
  Index open_edges = 0;
  bool oriented = true;
};

/// Corners at the same place are the same vertex. A closed surface has each edge an even number of times, and an
/// oriented one as often in each direction.
Closure check_closure(const std::vector<Corner>& corners) {
  const auto mix = [](std::uint64_t bits) { return (bits ^ bits >> 31) * 0x9E3779B97F4A7C15; };
  const auto key_of = [&](const Corner& corner) {
    std::uint64_t key = 0;
    for (const float coordinate : corner) key = mix(mix(key + std::bit_cast<std::uint32_t>(coordinate + 0.0F) + 1));
    return key;
  };
  std::vector<std::uint64_t> edges;  // a hash of the two ends; its lowest bit is the direction
  edges.reserve(corners.size());
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const std::uint64_t from = key_of(corners[i]), to = key_of(corners[i - i % 3 + (i + 1) % 3]);
    if (from != to) edges.push_back(mix(mix(std::min(from, to)) + std::max(from, to)) << 1 | (from < to ? 1 : 0));
  }
  std::ranges::sort(edges);
  Closure closure;
  for (auto edge = edges.begin(); edge != edges.end();) {
    int balance = 0;
    for (const std::uint64_t name = *edge >> 1; edge != edges.end() && *edge >> 1 == name; ++edge)
      balance += (*edge & 1) != 0 ? 1 : -1;
    closure.open_edges += balance % 2 != 0 ? 1 : 0;
    closure.oriented = closure.oriented && balance == 0;
  }
  return closure;
}

/// Counts the triangles on a ray along x, with the triangles sorted into bins of y and z.
class Rays {
 public:
  /// With the axes turned so that `axis` is x.
  Rays(std::vector<Corner> corners, const Vec3& extent, int axis)
      : corners_(std::move(corners)),
        extent_{extent[axis], extent[(axis + 1) % 3], extent[(axis + 2) % 3]},
        side_(std::clamp<Index>(std::lround(std::sqrt(double(corners_.size()) / 6)), 1, 1024)),
        starts_(square(side_) + 1) {
    for (Corner& corner : corners_) std::rotate(corner.begin(), corner.begin() + axis, corner.end());
    for_bins([&](Index bin, std::size_t) { ++starts_[bin]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    members_.resize(starts_.back());
    for_bins([&](Index bin, std::size_t first) { members_[--starts_[bin]] = std::uint32_t(first); });
  }

  /// The x at which the line through (y, z) meets the surface. Each edge is judged once for both its triangles, so no
  /// ray slips between them.
  std::vector<double> crossings(double y, double z) const {
    std::vector<double> found;
    const Index bin = bin_of(z, 2) * side_ + bin_of(y, 1);
    for (Index member = starts_[bin]; member < starts_[bin + 1]; ++member) {
      const Corner* const triangle = &corners_[members_[member]];
      const auto straddles = [&](int axis, double level) {
        return ((triangle[0][axis] > level) + (triangle[1][axis] > level) + (triangle[2][axis] > level)) % 3;
      };
      if (straddles(1, y) * straddles(2, z) == 0) continue;
      std::array<std::pair<double, double>, 2> section;  // the triangle's ends at this z, as (y, x)
      int ends = 0;
      for (int i = 0; i < 3; ++i) {
        const auto& [a, b] = std::minmax(triangle[i], triangle[(i + 1) % 3]);
        if ((a[2] > z) == (b[2] > z)) continue;
        const double t = (z - a[2]) / (double(b[2]) - a[2]);
        section.at(ends++) = {a[1] + t * (double(b[1]) - a[1]), a[0] + t * (double(b[0]) - a[0])};
      }
      const auto& [from, to] = section;
      if ((from.first > y) != (to.first > y))
        found.push_back(std::lerp(from.second, to.second, (y - from.first) / (to.first - from.first)));
    }
    return found;
  }

 private:
  Index bin_of(double coordinate, int axis) const {
    return Index(std::clamp((coordinate / extent_[axis] + 0.5) * double(side_), 0.0, double(side_ - 1)));
  }

  void for_bins(auto visit) const {
    for (std::size_t first = 0; first < corners_.size(); first += 3) {
      const auto span = [&](int axis) {
        const auto [low, high] =
            std::minmax({corners_[first][axis], corners_[first + 1][axis], corners_[first + 2][axis]});
        return Range{bin_of(low, axis), bin_of(high, axis) + 1};
      };
      const Range ys = span(1), zs = span(2);
      for (Index z = zs.begin; z < zs.end; ++z) {
        for (Index y = ys.begin; y < ys.end; ++y) visit(z * side_ + y, first);
      }
    }
  }

  std::vector<Corner> corners_;
  Vec3 extent_;
  Index side_;
  std::vector<Index> starts_;
  std::vector<std::uint32_t> members_;
};

double volume_of(const std::vector<Corner>& corners) {
  const auto at = [&](std::size_t i) { return Vec3{corners[i][0], corners[i][1], corners[i][2]}; };
  double sum = 0;
  for (std::size_t i = 0; i < corners.size(); i += 3) sum += dot(at(i), cross(at(i + 1), at(i + 2))) / 6;
  return std::abs(sum);
}

class Mesh {
 public:
  Mesh(std::vector<Corner> corners, const Vec3& extent) : corners_(std::move(corners)), extent_(extent) {}

  /// One ray serves all points of the line.
  DomainsOnLine line(const Vec3& point, int axis) const {
    std::call_once(built_.at(axis), [&] { rays_.at(axis).emplace(corners_, extent_, axis); });
    return [crossings = rays_.at(axis)->crossings(point[(axis + 1) % 3], point[(axis + 2) % 3])](double at) {
      return int(std::ranges::count_if(crossings, [&](double crossing) { return crossing < at; }) % 2);
    };
  }

 private:
  std::vector<Corner> corners_;
  Vec3 extent_;
  mutable std::array<std::once_flag, 3> built_;
  mutable std::array<std::optional<Rays>, 3> rays_;
};

Shape make_mesh(Args& args) {
  const std::string path = args.word("filename");
  std::vector<Corner> corners = reinterpret_cast<TriangleReader (*)()>(module_entry("mesh"))()(path);
  Bounds bounds;
  for (const auto& [x, y, z] : corners) {
    if (!std::isfinite(x + y + z)) throw Error("{}: a vertex is not finite", path);
    bounds.include({x, y, z});
  }
  Shape shape = bounds.shape(path);
  const Closure closure = check_closure(corners);
  if (closure.open_edges > 0)
    throw Error("{}: the mesh is not closed; {} edges have a triangle on one side only", path, closure.open_edges);
  for (Corner& corner : corners) {
    const Vec3 point = bounds.normalised({corner[0], corner[1], corner[2]});
    corner = {float(point.x), float(point.y), float(point.z)};
  }
  if (closure.oriented) shape.volume = volume_of(corners);
  if (!closure.oriented)
    shape.warnings.push_back(path + ": the triangles do not all face one way, so the volume is that of the voxels");
  shape.on_line = std::bind_front(&Mesh::line, std::make_shared<const Mesh>(std::move(corners), shape.extent));
  return shape;
}

}  // namespace

extern const ShapeEntry mesh{
    "mesh", "<filename>", "The inside of a closed mesh in an STL or OBJ file, which sets the size unless it is given.",
    make_mesh};

}  // namespace aureole
