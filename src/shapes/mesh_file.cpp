// The formats of meshes.
#include <cstring>
#include <filesystem>
#include <sstream>

#include "core/file_bytes.hpp"
#include "core/module.hpp"
#include "core/text.hpp"
#include "core/text_reader.hpp"
#include "shapes/mesh.hpp"

namespace aureole {
namespace {

/// The word OFF, the counts of vertices and faces, the vertices, and each face as its count and its vertices from 0.
/// Colours may follow on a row.
std::vector<Corner> read_off(const std::string& path) {
  TextReader file(path);
  const auto next_row = [&] {
    if (!file.next()) throw Error("{}: the file is cut short", path);
  };
  next_row();
  if (lower_case(file.cell(0)).ends_with("off") && file.size() == 1) next_row();
  const Index first = lower_case(file.cell(0)).ends_with("off") ? 1 : 0;
  const Index vertex_count = file.integer(first), face_count = file.integer(first + 1);
  std::vector<Corner> vertices, corners, polygon;
  while (std::ssize(vertices) < vertex_count) {
    next_row();
    vertices.push_back({float(file.real(0)), float(file.real(1)), float(file.real(2))});
  }
  for (Index face = 0; face < face_count; ++face) {
    next_row();
    polygon.clear();
    for (Index i = 1; i <= file.integer(0); ++i) {
      const Index vertex = file.integer(i);
      if (vertex < 0 || vertex >= vertex_count) file.fail("there is no vertex {}", vertex);
      polygon.push_back(vertices[vertex]);
    }
    append_polygon(corners, polygon);
  }
  if (file.next()) file.fail("the {} faces that are declared have ended", face_count);
  return corners;
}

/// A binary STL has a header, the count of its triangles, and a record for each. Only it has zero bytes.
void check_stl(std::string& bytes, const std::string& path) {
  constexpr std::size_t header_size = 84, record_size = 50;
  if (bytes.find('\0') == std::string::npos) {
    bytes = lower_case(bytes);
    const std::size_t end = bytes.rfind("endsolid");
    if (end == std::string::npos || bytes.find("endfacet", end) != std::string::npos)
      throw Error("{}: the file is cut short, before 'endsolid'", path);
    return;
  }
  if (bytes.size() < header_size) throw Error("{}: the file is cut short", path);
  std::uint32_t count = 0;
  std::memcpy(&count, &bytes[header_size - sizeof count], sizeof count);
  const std::size_t present = (bytes.size() - header_size) / record_size;
  if (present < count) throw Error("{}: the file is cut short, with {} of its {} triangles", path, present, count);
  if (present > count) throw Error("{}: {} triangles are declared, but {} follow", path, count, present);
  bytes.resize(header_size + record_size * count);
}

std::vector<Corner> read_mesh_file(const std::string& path) {
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  if (extension == ".off") return read_off(path);
  if (extension == ".msh") return read_gmsh(path);
  // Other formats place their meshes by scene graphs, which are not followed here.
  if (extension != ".stl" && extension != ".obj" && extension != ".ply")
    throw Error("{}: a mesh must be an .stl, .obj, .ply, .off or .msh file", path);
  std::string bytes = bytes_of(path);
  if (bytes.starts_with(byte_order_mark)) bytes.erase(0, byte_order_mark.size());
  if (extension == ".ply") return read_ply(path, bytes);
  if (extension == ".stl") check_stl(bytes, path);
  return reinterpret_cast<TriangleReader (*)()>(module_entry("mesh"))()(path, bytes, extension.substr(1));
}

Shape make_mesh(Args& args) {
  const std::string path = args.word("filename");
  MeshBody body = mesh_body(read_mesh_file(path), path);
  args.note({path, body.summary});
  return std::move(body.shape);
}

}  // namespace

extern const ShapeEntry mesh{"mesh", "<filename>",
                             "The inside of the closed surfaces in an STL, OBJ, PLY, OFF or Gmsh file, which sets the "
                             "size unless it is given.",
                             make_mesh};

}  // namespace aureole
