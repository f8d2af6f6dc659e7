#include "shapes/smooth_cells.hpp"

#include <gsl/gsl_linalg.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "shapes/axes.hpp"
#include "shapes/sampled_field.hpp"

namespace aureole {
namespace {

/// In cells. The first is tried first: a wider patch averages over more steps, but fits only a gentler surface.
constexpr std::array patch_radii{6.0, 4.5, 3.3, 2.4, 1.6};
/// A patch may bend by so many radians from its centre to its rim.
constexpr double largest_bend = 0.75;
/// In cells: how much further a face may lie from the quadric than the staircase explains.
constexpr double misfit_allowance = 0.25;

constexpr std::array<Int3, 6> unit_steps{{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}};

/// A face of a cell, with a way to go along it.
struct Stride {
  Int3 cell, normal, way;
};

struct TangentPlane {
  Vec3 point, normal;
};

class Staircase {
 public:
  explicit Staircase(const CellSet& cells) : cells_(cells) {
    for_each_cell(cells.box, [&](const Int3& cell) {
      if (!cells.contains(cell)) return;
      for (const Int3& normal : unit_steps) {
        if (cells.contains(cell + normal)) continue;
        numbers_.emplace(key(cell, normal), int(faces_.size()));
        const double shift = cells.shift ? cells.shift(cell, cell + normal) : 0;
        faces_.push_back({cell, normal, to_real(cell) + Vec3{0.5, 0.5, 0.5} + (0.5 + shift) * to_real(normal), {}});
      }
    });
    for (Face& face : faces_) link(face);
    visited_.assign(faces_.size(), -1);
  }

  std::vector<Corner> triangles() {
    std::unordered_map<Index, std::vector<TangentPlane>> planes;  // by corner
    for (int i = 0; i < std::ssize(faces_); ++i) {
      const TangentPlane plane = tangent_plane(i);
      for (const Int3& corner : corners_of(faces_[i])) planes[number(corner)].push_back(plane);
    }
    std::unordered_map<Index, Vec3> moved;
    std::vector<Corner> triangles;
    for (const Face& face : faces_) {
      std::array<Vec3, 4> quad;
      for (int i = 0; const Int3& corner : corners_of(face)) {
        const auto [entry, is_new] = moved.try_emplace(number(corner));
        if (is_new) entry->second = meeting_point(planes[number(corner)], corner);
        quad.at(i++) = entry->second;
      }
      // Four triangles prefer neither diagonal.
      const Corner middle = to_corner(0.25 * (quad[0] + quad[1] + quad[2] + quad[3]));
      for (int i = 0; i < 4; ++i)
        triangles.insert(triangles.end(), {to_corner(quad.at(i)), to_corner(quad.at((i + 1) % 4)), middle});
    }
    return triangles;
  }

 private:
  struct Face {
    Int3 cell, normal;
    Vec3 centre;
    std::array<int, 4> neighbours;  ///< -1 beyond a sharp edge.
  };
  enum class Bend { none, convex, concave };

  Index number(const Int3& node) const { return (node.z * (cells_.box.y + 1) + node.y) * (cells_.box.x + 1) + node.x; }
  Index key(const Int3& cell, const Int3& normal) const { return 8 * number(cell) + 3 + dot(normal, Int3{1, 2, 3}); }

  /// Two ways along a face, which with its normal are right-handed.
  static std::pair<Int3, Int3> ways_along(const Int3& normal) {
    const Int3 first{normal.z * normal.z, normal.x * normal.x, normal.y * normal.y};
    return {first, cross(normal, first)};
  }

  /// Anticlockwise.
  static std::array<Int3, 4> corners_of(const Face& face) {
    const auto [u, v] = ways_along(face.normal);
    const auto corner = [&](const Int3& way) {
      const Int3 to = way + face.normal;
      return face.cell + Int3{to.x > 0, to.y > 0, to.z > 0};
    };
    return {corner(u + v), corner(v - u), corner(-u - v), corner(u - v)};
  }

  /// Goes on to the next face.
  Bend advance(Stride& stride) const {
    const auto [cell, normal, way] = stride;
    if (!cells_.contains(cell + way)) {
      stride = {cell, way, -normal};
      return Bend::convex;
    }
    if (cells_.contains(cell + way + normal)) {
      stride = {cell + way + normal, -way, normal};
      return Bend::concave;
    }
    stride.cell = cell + way;
    return Bend::none;
  }

  static constexpr int long_arm = 3;

  /// The faces in a row from a bend on, up to `long_arm`. One that ends by bending the same way is the rim of a thin
  /// part, and not a step, so it counts as long.
  int arm_length(Stride stride, Bend start) const {
    for (int faces = 1; faces < long_arm; ++faces) {
      if (const Bend bend = advance(stride); bend != Bend::none) return bend == start ? long_arm : faces;
    }
    return long_arm;
  }

  /// On a smooth surface one arm of each step is a single face, or both are two.
  void link(Face& face) const {
    const auto [u, v] = ways_along(face.normal);
    for (int i = 0; const Int3& way : {u, -u, v, -v}) {
      Stride next{face.cell, face.normal, way};
      const Bend bend = advance(next);
      const auto [shorter, longer] =
          std::minmax({arm_length(next, bend), arm_length({face.cell, face.normal, -way}, bend)});
      const bool is_sharp = bend != Bend::none && shorter > 1 && longer == long_arm;
      face.neighbours.at(i++) = is_sharp ? -1 : numbers_.at(key(next.cell, next.normal));
    }
  }

  /// The faces within a distance that can be reached without crossing a sharp edge or turning right round.
  std::vector<int> patch_around(int first, double radius) {
    std::vector<int> patch{first};
    visited_[first] = ++visit_;
    for (std::size_t i = 0; i < patch.size(); ++i) {
      for (const int next : faces_[patch[i]].neighbours) {
        if (next < 0 || visited_[next] == visit_) continue;
        visited_[next] = visit_;
        const Vec3 way = faces_[next].centre - faces_[first].centre;
        if (dot(way, way) < square(radius) && faces_[next].normal != -faces_[first].normal) patch.push_back(next);
      }
    }
    return patch;
  }

  /// At the patch's first face. None if no quadric suits the patch.
  std::optional<TangentPlane> fit_quadric(const std::vector<int>& patch, double radius) const {
    constexpr int terms = 6;
    using Terms = std::array<double, terms>;
    const Vec3 origin = faces_[patch.front()].centre;
    const auto weight_of = [&](const Face& face) {
      return 1 - square(dot(face.centre - origin, face.centre - origin) / square(radius));
    };
    Vec3 area;
    for (const int i : patch) area = area + weight_of(faces_[i]) * to_real(faces_[i].normal);
    const Axes frame = axes_along(area);
    const auto local = [&](const Face& face) { return into(frame, face.centre - origin); };
    const auto terms_at = [](const Vec3& p) {
      return Terms{1, p.x, p.y, p.x * p.x, std::numbers::sqrt2 * p.x * p.y, p.y * p.y};
    };

    std::array<double, square(terms)> matrix{};
    Terms c{};
    for (const int i : patch) {
      const Vec3 p = local(faces_[i]);
      const Terms t = terms_at(p);
      const double weight = weight_of(faces_[i]);
      for (int row = 0; row < terms; ++row) {
        c[row] += weight * t[row] * p.z;
        for (int column = 0; column <= row; ++column) matrix[row * terms + column] += weight * t[row] * t[column];
      }
    }
    constexpr double ridge = 1e-2;  // for a patch that is one row of faces
    for (int row = 1; row < terms; ++row) matrix[row * (terms + 1)] += ridge;
    gsl_matrix_view lower = gsl_matrix_view_array(matrix.data(), terms, terms);
    gsl_vector_view solution = gsl_vector_view_array(c.data(), terms);
    gsl_linalg_cholesky_decomp1(&lower.matrix);
    gsl_linalg_cholesky_svx(&lower.matrix, &solution.vector);

    const double curvature = std::abs(c[3] + c[5]) + std::hypot(c[3] - c[5], std::numbers::sqrt2 * c[4]);
    if (curvature * radius > largest_bend) return std::nullopt;
    for (const int i : patch) {
      const Vec3 p = local(faces_[i]);
      const Terms t = terms_at(p);
      const double misfit = std::abs(p.z - std::inner_product(t.begin(), t.end(), c.begin(), 0.0));
      const Vec3 normal{-c[1] - 2 * c[3] * p.x - std::numbers::sqrt2 * c[4] * p.y,
                        -c[2] - 2 * c[5] * p.y - std::numbers::sqrt2 * c[4] * p.x, 1};
      const double explained = cells_.shift ? 0 : std::abs(dot(out_of(frame, normal), to_real(faces_[i].normal))) / 2;
      if (misfit > explained + misfit_allowance) return std::nullopt;
    }
    return TangentPlane{origin + c[0] * frame[2], normalized(out_of(frame, Vec3{-c[1], -c[2], 1}))};
  }

  TangentPlane tangent_plane(int i) {
    const Face& face = faces_[i];
    const Vec3 normal = to_real(face.normal);
    const auto is_level = [&](int other) {
      return faces_[other].normal == face.normal && dot(faces_[other].centre - face.centre, normal) == 0;
    };
    for (const double radius : patch_radii) {
      const std::vector<int> patch = patch_around(i, radius);
      if (std::ranges::all_of(patch, is_level)) break;
      if (const auto plane = fit_quadric(patch, radius)) return *plane;
    }
    return {face.centre, normal};
  }

  /// From the mean of the planes' points, by steps of steepest descent: they reach an edge or a corner, but hardly move
  /// along planes that are nearly the same.
  Vec3 meeting_point(const std::vector<TangentPlane>& planes, const Int3& corner) const {
    constexpr int steps = 36;
    const double share = 1 / double(planes.size());
    Vec3 point;
    for (const TangentPlane& plane : planes) point = point + share * plane.point;
    for (int step = 0; step < steps; ++step) {
      Vec3 pull;
      for (const auto& [on, normal] : planes) pull = pull + share * dot(on - point, normal) * normal;
      point = point + pull;
    }
    for (int axis = 0; axis < 3; ++axis) {
      point[axis] = std::clamp(point[axis], double(std::max<Index>(corner[axis] - 1, 0)),
                               double(std::min(corner[axis] + 1, cells_.box[axis])));
    }
    return point;
  }

  const CellSet& cells_;
  std::vector<Face> faces_;
  std::unordered_map<Index, int> numbers_;  // of the faces, by their keys
  std::vector<Index> visited_;              // by face, the last search that met it
  Index visit_ = 0;
};

}  // namespace

std::vector<Corner> smooth_surface(const CellSet& cells) { return Staircase(cells).triangles(); }

}  // namespace aureole
