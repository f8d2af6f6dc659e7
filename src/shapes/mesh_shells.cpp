#include "shapes/mesh_shells.hpp"

#include <bit>
#include <map>
#include <numeric>

#include "core/error.hpp"
#include "core/types.hpp"

namespace aureole {
namespace {

using Number = std::int32_t;
using Triangle = std::array<Number, 3>;  // of its vertices

struct IndexedMesh {
  std::vector<Corner> vertices;
  std::vector<Triangle> triangles;
};

void drop_collapsed(std::vector<Triangle>& triangles) {
  std::erase_if(triangles, [](const Triangle& t) { return t[0] == t[1] || t[1] == t[2] || t[2] == t[0]; });
}

/// Corners at the same place are the same vertex.
IndexedMesh index_corners(const std::vector<Corner>& corners) {
  IndexedMesh mesh{{}, std::vector<Triangle>(corners.size() / 3)};
  std::vector<Number> table(std::bit_ceil(corners.size() + 2), -1);  // open addressing
  for (std::size_t i = 0; i < corners.size(); ++i) {
    std::uint64_t hash = 0;
    for (const float coordinate : corners[i])
      hash = (hash + std::bit_cast<std::uint32_t>(coordinate + 0.0F)) * 0x9E3779B97F4A7C15;
    std::size_t at = hash >> (64 - std::countr_zero(table.size()));
    while (table[at] >= 0 && mesh.vertices[table[at]] != corners[i]) at = (at + 1) & (table.size() - 1);
    if (table[at] < 0) {
      table[at] = Number(mesh.vertices.size());
      mesh.vertices.push_back(corners[i]);
    }
    mesh.triangles[i / 3][i % 3] = table[at];
  }
  drop_collapsed(mesh.triangles);
  return mesh;
}

/// The sides of all triangles, sorted so that those of one edge are together.
class Edges {
 public:
  struct Side {
    Number low, high, triangle;
    bool rises;  ///< The triangle goes from the lower vertex to the higher.
  };

  explicit Edges(const IndexedMesh& mesh) : sides_(3 * mesh.triangles.size()) {
    const auto for_sides = [&](auto visit) {
      for (Number t = 0; t < std::ssize(mesh.triangles); ++t) {
        for (int i = 0; i < 3; ++i) {
          const Number from = mesh.triangles[t][i], to = mesh.triangles[t][(i + 1) % 3];
          visit(Side{std::min(from, to), std::max(from, to), t, from < to});
        }
      }
    };
    std::vector<Index> starts(mesh.vertices.size() + 1);
    for_sides([&](const Side& side) { ++starts[side.low]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for_sides([&](const Side& side) { sides_[--starts[side.low]] = side; });
    for (std::size_t low = 0; low < mesh.vertices.size(); ++low)
      std::ranges::sort(sides_.begin() + starts[low], sides_.begin() + starts[low + 1], {}, &Side::high);
    for_each([&](std::span<const Side> edge) {
      if (edge.size() == 1) ++open;
      if (edge.size() % 2 != 0) ++odd;
      if (edge.size() > 2) ++shared;
    });
  }

  void for_each(auto visit) const {
    for (auto first = sides_.begin(), last = first; first != sides_.end(); first = last) {
      while (last != sides_.end() && last->low == first->low && last->high == first->high) ++last;
      visit(std::span<const Side>(first, last));
    }
  }

  /// How many edges have one triangle, an odd number, and more than two.
  Index open = 0, odd = 0, shared = 0;

 private:
  std::vector<Side> sides_;
};

/// Joins the ends of open edges that lie within the tolerance. Returns how many vertices are gone.
Index weld(IndexedMesh& mesh, const Edges& edges, double tolerance) {
  // In order along a skew direction, as many vertices share each coordinate.
  const Vec3 direction = normalized({1, std::numbers::sqrt2, pi});
  std::vector<std::pair<double, Number>> loose;
  edges.for_each([&](std::span<const Edges::Side> edge) {
    if (edge.size() % 2 == 0) return;
    for (const Number end : {edge[0].low, edge[0].high})
      loose.emplace_back(dot(point_of(mesh.vertices[end]), direction), end);
  });
  std::ranges::sort(loose);
  loose.erase(std::unique(loose.begin(), loose.end()), loose.end());

  std::vector<Number> target(mesh.vertices.size());
  std::iota(target.begin(), target.end(), 0);
  Index welded = 0;
  for (auto kept = loose.begin(); kept != loose.end(); ++kept) {
    if (target[kept->second] != kept->second) continue;
    for (auto other = kept + 1; other != loose.end() && other->first - kept->first <= tolerance; ++other) {
      const Vec3 gap = point_of(mesh.vertices[other->second]) - point_of(mesh.vertices[kept->second]);
      if (target[other->second] != other->second || dot(gap, gap) > square(tolerance)) continue;
      target[other->second] = kept->second;
      ++welded;
    }
  }
  for (Triangle& triangle : mesh.triangles) {
    for (Number& vertex : triangle) vertex = target[vertex];
  }
  drop_collapsed(mesh.triangles);
  return welded;
}

/// Keeps the first of the triangles on the same vertices; with `by_winding`, the first for each way round.
std::vector<Triangle> without_repeats(const std::vector<Triangle>& triangles, bool by_winding) {
  std::vector<std::pair<Triangle, Number>> keys;
  for (Triangle key : triangles) {
    std::rotate(key.begin(), std::ranges::min_element(key), key.end());
    if (!by_winding && key[1] > key[2]) std::swap(key[1], key[2]);
    keys.emplace_back(key, Number(keys.size()));
  }
  std::ranges::sort(keys);
  std::vector<Triangle> kept;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i == 0 || keys[i].first != keys[i - 1].first) kept.push_back(triangles[keys[i].second]);
  }
  return kept;
}

/// Mends the mesh until each edge has an even number of triangles.
Edges close_mesh(IndexedMesh& mesh, std::vector<std::string>& repairs, const std::string& source) {
  Edges edges(mesh);
  double reach = 0;  // rounding grows with the distance from the origin
  for (const Corner& vertex : mesh.vertices) reach = std::max(reach, length(point_of(vertex)));
  double size = 0;
  for (const Corner& vertex : mesh.vertices)
    size = std::max(size, length(point_of(vertex) - point_of(mesh.vertices[0])));
  Index welded = 0;
  // From single precision to four decimals, but never more than a small part of the body.
  for (const double rounding : {3e-7, 1e-5, 2e-4}) {
    if (edges.odd == 0) break;
    const Index count = weld(mesh, edges, std::min(rounding * reach, 1e-3 * size));
    if (count > 0) edges = Edges(mesh);
    welded += count;
  }
  if (welded > 0) repairs.push_back(fmt::format("{} vertices welded", welded));

  // A repeated face is a slip or the back of a double-sided one, unless two parts need it to be closed.
  for (const bool by_winding : {false, true}) {
    if (edges.shared == 0 || (by_winding && edges.odd == 0)) break;
    IndexedMesh single{mesh.vertices, without_repeats(mesh.triangles, by_winding)};
    Edges single_edges(single);
    const bool opens_double_sides =
        single_edges.open > 0 && edges.odd == 0 && 2 * single.triangles.size() == mesh.triangles.size();
    if (single_edges.odd > 0 && !opens_double_sides) continue;
    if (const std::size_t dropped = mesh.triangles.size() - single.triangles.size(); dropped > 0)
      repairs.push_back(fmt::format("{} repeated triangles dropped", dropped));
    mesh = std::move(single);
    edges = std::move(single_edges);
    break;
  }

  edges.for_each([&](std::span<const Edges::Side> edge) {
    if (edges.open > 0 ? edge.size() > 1 : edge.size() % 2 == 0) return;
    const auto [x, y, z] = mesh.vertices[edge[0].low];
    if (edges.open > 0) {
      throw Error("{}: the mesh is not closed; {} edges have a triangle on one side only, as at ({:g}, {:g}, {:g})",
                  source, edges.open, x, y, z);
    }
    throw Error(
        "{}: {} edges have an odd number of triangles, as at ({:g}, {:g}, {:g}); remove the walls inside the body",
        source, edges.odd, x, y, z);
  });
  return edges;
}

/// Sets of triangles, in which each knows whether it faces the other way than the set's root.
class FacingSets {
 public:
  explicit FacingSets(std::size_t count) : parent_(count), turned_(count) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  std::pair<Number, bool> find(Number member) {
    bool turned = false;
    for (; parent_[member] != member; member = parent_[member]) {
      turned_[member] ^= turned_[parent_[member]];  // skips a generation, to shorten the path
      parent_[member] = parent_[parent_[member]];
      turned ^= turned_[member] != 0;
    }
    return {member, turned};
  }

  void join(Number a, Number b, bool opposed) {
    const auto [root_a, turned_a] = find(a);
    const auto [root_b, turned_b] = find(b);
    if (root_a == root_b) return;
    parent_[std::max(root_a, root_b)] = std::min(root_a, root_b);
    turned_[std::max(root_a, root_b)] = (turned_a != turned_b) != opposed ? 1 : 0;
  }

 private:
  std::vector<Number> parent_;
  std::vector<std::uint8_t> turned_;
};

/// Which triangles go against the most in their set.
std::vector<bool> minority_of(FacingSets& sets, Number count) {
  std::vector<Number> surplus(count);  // of those that are turned, by root
  for (Number t = 0; t < count; ++t) surplus[sets.find(t).first] += sets.find(t).second ? 1 : -1;
  std::vector<bool> minority(count);
  for (Number t = 0; t < count; ++t) minority[t] = sets.find(t).second != (surplus[sets.find(t).first] > 0);
  return minority;
}

}  // namespace

ShelledMesh find_shells(const std::vector<Corner>& corners, const std::string& source) {
  ShelledMesh result;
  IndexedMesh mesh = index_corners(corners);
  const Edges edges = close_mesh(mesh, result.repairs, source);
  const auto count = Number(mesh.triangles.size());

  // Patches spread over edges with two triangles. Those that end on an edge with more belong to one shell.
  FacingSets sets(count);
  edges.for_each([&](std::span<const Edges::Side> edge) {
    if (edge.size() == 2) sets.join(edge[0].triangle, edge[1].triangle, edge[0].rises == edge[1].rises);
  });
  const std::vector<bool> to_turn = minority_of(sets, count);
  const auto balances = [&](std::span<const Edges::Side> edge) {
    std::map<Number, int> by_set;
    for (const Edges::Side& side : edge)
      by_set[sets.find(side.triangle).first] += side.rises != to_turn[side.triangle] ? 1 : -1;
    std::erase_if(by_set, [](const auto& entry) { return entry.second == 0; });
    return by_set;
  };
  edges.for_each([&](std::span<const Edges::Side> edge) {
    if (edge.size() == 2) return;
    const std::map<Number, int> unbalanced = balances(edge);
    for (const auto& [root, balance] : unbalanced) sets.join(root, unbalanced.begin()->first, false);
  });

  result.shell_of.resize(count);
  result.corners.reserve(3 * mesh.triangles.size());
  for (Number t = 0; t < count; ++t) {
    const Number root = sets.find(t).first;  // the first of its set
    result.shell_of[t] = root == t ? Number(result.shells.size()) : result.shell_of[root];
    if (root == t) result.shells.emplace_back();
    if (to_turn[t]) {
      std::swap(mesh.triangles[t][1], mesh.triangles[t][2]);
      result.shells[result.shell_of[t]].was_oriented = false;
    }
    for (const Number vertex : mesh.triangles[t]) result.corners.push_back(mesh.vertices[vertex]);
  }
  edges.for_each([&](std::span<const Edges::Side> edge) {
    const auto rises = [&](const Edges::Side& side) { return side.rises != to_turn[side.triangle]; };
    if (edge.size() == 2 && rises(edge[0]) != rises(edge[1])) return;
    for (const auto& [root, balance] : balances(edge)) result.shells[result.shell_of[root]] = {false, false};
  });
  if (const Index turned = std::ranges::count(to_turn, true); turned > 0)
    result.repairs.push_back(fmt::format("{} triangles turned over", turned));
  return result;
}

}  // namespace aureole
