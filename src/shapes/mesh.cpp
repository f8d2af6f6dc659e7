#include "shapes/mesh.hpp"

#include <fmt/ranges.h>

#include <memory>
#include <mutex>
#include <numeric>

#include "shapes/axes.hpp"
#include "shapes/bounds.hpp"
#include "shapes/mesh_rays.hpp"
#include "shapes/mesh_shells.hpp"
#include "shapes/probing.hpp"

namespace aureole {
namespace {

/// Faces nearer than this part of the body's size touch: corners have single precision.
constexpr double contact_gap = 1e-6;

/// The shells that a line is inside, with their winding numbers.
class Windings {
 public:
  struct Entry {
    int shell, winding;
  };

  void pass(const Crossing& crossing, const ShelledMesh& mesh) {
    const int shell = mesh.shell_of[crossing.triangle];
    const auto entry = std::ranges::find(entries_, shell, &Entry::shell);
    if (entry == entries_.end()) {
      entries_.push_back({shell, crossing.step});
      return;
    }
    entry->winding += crossing.step;
    if (entry->winding == 0 || !mesh.shells[shell].is_oriented) entries_.erase(entry);
  }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

/// A point is inside where more solid shells than cavities surround it.
class Mesh {
 public:
  Mesh(ShelledMesh mesh, const Vec3& extent) : mesh_(std::move(mesh)), extent_(extent), parts_(mesh_.shells.size()) {
    for (std::size_t t = 0; t < mesh_.shell_of.size(); ++t) {
      Part& part = parts_[mesh_.shell_of[t]];
      part.volume += dot(corner(3 * t), cross(corner(3 * t + 1), corner(3 * t + 2))) / 6;
    }
    if (parts_.size() > 1) find_cavities();
  }

  /// One ray serves all points of the line.
  DomainsOnLine line(const Vec3& point, int axis) const {
    std::vector<double> borders;
    walk(point, axis, [&](double from, double to, const Windings& windings) {
      if (!is_inside(windings)) return;
      if (!borders.empty() && from - borders.back() < contact_gap) {
        borders.back() = to;
      } else {
        borders.insert(borders.end(), {from, to});
      }
    });
    return [borders = std::move(borders)](double at) {
      return int(std::ranges::lower_bound(borders, at) - borders.begin()) % 2;
    };
  }

  /// The shells' own volumes are exact, but count an overlap twice. Rays measure that excess, and only that.
  double volume() const {
    constexpr Index rays_to_detect = 4181, rays_to_measure = 121393;  // Fibonacci numbers, for an even lattice
    double sum = 0;
    for (int shell = 0; shell < std::ssize(parts_); ++shell) sum += weight(shell) * parts_[shell].volume;
    if (std::abs(excess_volume(rays_to_detect)) > contact_gap * std::abs(sum)) sum -= excess_volume(rays_to_measure);
    return sum;
  }

  double reach(const Vec3& direction) const {
    double most = -length(extent_);
    for (std::size_t i = 0; i < mesh_.corners.size(); ++i) most = std::max(most, dot(corner(i), direction));
    return most;
  }

  /// On both sides of each triangle.
  std::vector<Vec3> landmarks() const {
    std::vector<Vec3> points;
    for (std::size_t i = 0; i < mesh_.corners.size(); i += 3) {
      const Vec3 normal = cross(corner(i + 1) - corner(i), corner(i + 2) - corner(i));
      if (normal == Vec3{}) continue;
      for (const double side : {-landmark_margin, landmark_margin})
        points.push_back(1.0 / 3 * (corner(i) + corner(i + 1) + corner(i + 2)) + side * normalized(normal));
    }
    return points;
  }

  ShelledMesh turned(const Axes& axes) const {
    ShelledMesh result = mesh_;
    for (std::size_t i = 0; i < result.corners.size(); ++i) result.corners[i] = to_corner(out_of(axes, corner(i)));
    return result;
  }

  Index cavities() const { return std::ranges::count(parts_, true, &Part::is_cavity); }
  Index buried_solids() const { return std::ranges::count(parts_, true, &Part::is_buried); }

 private:
  struct Part {
    double volume = 0;  ///< Negative if it is wound inward.
    bool is_cavity = false;
    bool is_buried = false;  ///< A solid wholly inside another.
  };

  Vec3 corner(std::size_t i) const { return point_of(mesh_.corners[i]); }

  /// Calls visit(from, to, windings) for each stretch between two crossings of the line.
  void walk(const Vec3& point, int axis, auto visit) const {
    std::call_once(built_.at(axis), [&] { rays_.at(axis).emplace(mesh_.corners, extent_, axis); });
    const std::vector<Crossing> crossings = rays_.at(axis)->crossings(point);
    Windings windings;
    for (std::size_t i = 0; i + 1 < crossings.size(); ++i) {
      windings.pass(crossings[i], mesh_);
      visit(crossings[i].at, crossings[i + 1].at, windings);
    }
  }

  bool is_inside(const Windings& windings) const {
    int solids = 0;
    for (const auto& [shell, winding] : windings.entries()) solids += parts_[shell].is_cavity ? -1 : 1;
    return solids > 0;
  }

  /// The factor of a shell's signed volume in the body's.
  int weight(int shell) const {
    if (!mesh_.shells[shell].is_oriented) return 0;
    return (parts_[shell].volume < 0) == parts_[shell].is_cavity ? 1 : -1;
  }

  double excess_volume(Index rays) const {
    const double turn = std::round(double(rays) / std::numbers::phi);
    double sum = 0;
    for (Index ray = 0; ray < rays; ++ray) {
      const double y = (double(ray) + 0.5) / double(rays);
      const double z = (std::fmod(double(ray) * turn, double(rays)) + 0.5) / double(rays);
      walk(elementwise({0, y - 0.5, z - 0.5}, extent_), 0, [&](double from, double to, const Windings& windings) {
        int counted = 0;
        for (const auto& [shell, winding] : windings.entries()) counted += weight(shell) * winding;
        sum += (to - from) * (counted - (is_inside(windings) ? 1 : 0));
      });
    }
    return sum * extent_.y * extent_.z / double(rays);
  }

  /// For each shell, the larger ones that hold all of a sample of its corners.
  std::vector<std::vector<int>> find_hosts() const {
    constexpr std::size_t sample_size = 500;
    std::vector<std::vector<std::size_t>> triangles(parts_.size());
    for (std::size_t t = 0; t < mesh_.shell_of.size(); ++t) triangles[mesh_.shell_of[t]].push_back(t);
    std::vector<std::vector<int>> hosts(parts_.size());
    for (std::size_t shell = 0; shell < parts_.size(); ++shell) {
      const std::size_t corners = 3 * triangles[shell].size(), samples = std::min(corners, sample_size);
      for (std::size_t sample = 0; sample < samples && (sample == 0 || !hosts[shell].empty()); ++sample) {
        const std::size_t i = sample * corners / samples;
        const Vec3 point = corner(3 * triangles[shell][i / 3] + i % 3);
        std::vector<int> around;
        walk(point, 0, [&](double from, double to, const Windings& windings) {
          if (point.x < from || point.x >= to) return;
          for (const auto& [other, winding] : windings.entries()) {
            const bool is_larger = std::abs(parts_[other].volume) > std::abs(parts_[shell].volume);
            if (is_larger && (sample == 0 || std::ranges::count(hosts[shell], other) > 0)) around.push_back(other);
          }
        });
        hosts[shell] = std::move(around);
      }
    }
    return hosts;
  }

  /// A cavity lies wholly inside a solid and is wound the other way, or one of the two shows no winding. Any other
  /// shell is a solid, however it is wound: a mirrored copy of a part is wound inward.
  void find_cavities() {
    const std::vector<std::vector<int>> hosts = find_hosts();
    const auto size_of = [&](int shell) { return std::abs(parts_[shell].volume); };
    std::vector<int> largest_first(parts_.size());
    std::iota(largest_first.begin(), largest_first.end(), 0);
    std::ranges::sort(largest_first, std::greater(), size_of);
    for (const int shell : largest_first) {
      if (hosts[shell].empty()) continue;
      const int host = std::ranges::min(hosts[shell], {}, size_of);
      if (parts_[host].is_cavity) continue;
      const bool shows_winding = mesh_.shells[shell].was_oriented && mesh_.shells[host].was_oriented;
      parts_[shell].is_cavity = !shows_winding || (parts_[shell].volume < 0) != (parts_[host].volume < 0);
      parts_[shell].is_buried = !parts_[shell].is_cavity;
    }
  }

  ShelledMesh mesh_;
  Vec3 extent_;
  std::vector<Part> parts_;  // by shell
  mutable std::array<std::once_flag, 3> built_;
  mutable std::array<std::optional<Rays>, 3> rays_;
};

/// The shape still lacks its volume.
std::pair<Shape, std::shared_ptr<const Mesh>> enclosed_by(ShelledMesh shelled, const std::string& source) {
  Bounds bounds;
  for (const Corner& corner : shelled.corners) bounds.include(point_of(corner));
  Shape shape = bounds.shape(source);
  shape.name = "mesh";
  for (Corner& corner : shelled.corners) corner = to_corner(bounds.normalised(point_of(corner)));
  const auto mesh = std::make_shared<const Mesh>(std::move(shelled), shape.extent);
  shape.on_line = std::bind_front(&Mesh::line, mesh);
  shape.reach = std::bind_front(&Mesh::reach, mesh);
  shape.landmarks = std::bind_front(&Mesh::landmarks, mesh);
  shape.turn = [mesh, source](const Axes& axes) { return enclosed_by(mesh->turned(axes), source).first; };
  return {shape, mesh};
}

}  // namespace

Shape sound_mesh_body(std::vector<Corner> corners) {
  const std::size_t triangles = corners.size() / 3;
  return enclosed_by({std::move(corners), std::vector<std::int32_t>(triangles), {Shell{}}, {}}, "the surface").first;
}

MeshBody mesh_body(std::vector<Corner> corners, const std::string& source) {
  if (corners.empty() || corners.size() % 3 != 0) throw Error("{}: the mesh has no faces", source);
  for (const auto& [x, y, z] : corners) {
    if (!std::isfinite(x + y + z)) throw Error("{}: a vertex is not finite", source);
  }
  ShelledMesh shelled = find_shells(corners, source);
  corners = {};
  std::vector<std::string> facts = shelled.repairs;
  const std::size_t triangles = shelled.shell_of.size(), shells = shelled.shells.size();

  auto [shape, mesh] = enclosed_by(std::move(shelled), source);
  shape.volume = mesh->volume();
  if (!(*shape.volume > square(contact_gap) * product(shape.extent)))
    throw Error("{}: the mesh encloses no volume", source);
  if (mesh->buried_solids() > 0) {
    shape.warnings.push_back(fmt::format(
        "{}: {} of its surfaces lie inside another and are wound the same way, so they are solid; a cavity's faces "
        "point into it",
        source, mesh->buried_solids()));
  }
  facts.insert(facts.begin(),
               fmt::format("{} triangles; closed surfaces: {}; cavities among them: {}; volume {:.6g}", triangles,
                           shells, mesh->cavities(), *shape.volume * cube(shape.own_size.value())));
  return {std::move(shape), fmt::format("{}", fmt::join(facts, "; "))};
}

}  // namespace aureole
