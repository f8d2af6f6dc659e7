// Gmsh's MSH format, in ASCII. Versions 4 group nodes and elements in blocks; versions 2 list them.
#include <map>
#include <unordered_map>

#include "core/text_reader.hpp"
#include "shapes/triangles.hpp"

namespace aureole {
namespace {

/// Elements of higher order list their corners first.
constexpr std::array triangle_types{2, 9, 20, 21, 22, 23, 24, 25}, quadrangle_types{3, 10, 16, 36, 37, 38, 39, 40};
constexpr std::array tetrahedron_types{4, 11, 29, 30, 31};
constexpr std::array other_solid_types{5, 6, 7, 12, 13, 14, 17, 18, 19};

class GmshReader {
 public:
  explicit GmshReader(const std::string& path) : file_(path) {}

  std::vector<Corner> read() {
    open_section("$MeshFormat");
    const double version = file_.real(0);
    if (file_.integer(1) != 0) file_.fail("this is a binary Gmsh file; export it as ASCII");
    const bool has_blocks = version >= 4.1 && version < 5;
    if (!has_blocks && (version < 2 || version >= 3))
      file_.fail("Gmsh's formats 2.2 and 4.1 can be read, not this one");
    open_section("$Nodes");
    for (Index left = file_.integer(0); left > 0; --left) {
      next_row();
      has_blocks ? read_node_block() : add_node(file_.integer(0), 1);
    }
    open_section("$Elements");
    for (Index left = file_.integer(0); left > 0; --left) {
      next_row();
      has_blocks ? read_element_block() : add_element(file_.integer(1), 3 + std::clamp<Index>(file_.integer(2), 0, 99));
    }
    next_row();
    if (!file_.starts_with("$EndElements")) file_.fail("more elements follow than are declared");
    if (bare_faces_.empty() || has_other_solids_) return std::move(surface_);
    std::vector<Corner> corners;
    for (const auto& [key, face] : bare_faces_) corners.insert(corners.end(), face.begin(), face.end());
    return corners;
  }

 private:
  using Face = std::array<Corner, 3>;

  void next_row() {
    if (!file_.next()) throw Error("{}: the file is cut short", file_.path());
  }

  /// Moves to the section's first row.
  void open_section(std::string_view name) {
    do {
      if (!file_.next()) throw Error("{}: the section {} of a Gmsh file is missing", file_.path(), name);
    } while (!file_.starts_with(name));
    next_row();
  }

  void add_node(Index tag, Index first) {
    nodes_[tag] = {float(file_.real(first)), float(file_.real(first + 1)), float(file_.real(first + 2))};
  }

  void read_node_block() {
    std::vector<Index> tags;
    for (Index left = file_.integer(3); left > 0; --left) {
      next_row();
      tags.push_back(file_.integer(0));
    }
    for (const Index tag : tags) {
      next_row();
      add_node(tag, 0);
    }
  }

  void read_element_block() {
    const Index type = file_.integer(2);
    for (Index left = file_.integer(3); left > 0; --left) {
      next_row();
      add_element(type, 1);
    }
  }

  /// The row's nodes start at the cell `first`.
  void add_element(Index type, Index first) {
    const auto is_one_of = [&](const auto& types) { return std::ranges::count(types, type) > 0; };
    const auto node = [&](Index i) {
      const auto found = nodes_.find(file_.integer(first + i));
      if (found == nodes_.end()) file_.fail("there is no node {}", file_.integer(first + i));
      return found->second;
    };
    if (is_one_of(triangle_types)) append_polygon(surface_, std::array{node(0), node(1), node(2)});
    if (is_one_of(quadrangle_types)) append_polygon(surface_, std::array{node(0), node(1), node(2), node(3)});
    if (is_one_of(other_solid_types)) has_other_solids_ = true;
    if (!is_one_of(tetrahedron_types)) return;
    const Corner a = node(0), b = node(1), c = node(2), d = node(3);
    for (const Face& face : {Face{a, c, b}, Face{a, b, d}, Face{b, c, d}, Face{a, d, c}}) {
      Face key = face;
      std::ranges::sort(key);
      if (bare_faces_.erase(key) == 0) bare_faces_[key] = face;
    }
  }

  TextReader file_;
  std::unordered_map<Index, Corner> nodes_;
  std::vector<Corner> surface_;
  std::map<Face, Face> bare_faces_;  // of one tetrahedron only, by their sorted corners
  bool has_other_solids_ = false;
};

}  // namespace

std::vector<Corner> read_gmsh(const std::string& path) { return GmshReader(path).read(); }

}  // namespace aureole
