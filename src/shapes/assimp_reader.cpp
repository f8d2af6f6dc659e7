// The mesh part.
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"
#include "shapes/triangles.hpp"

namespace aureole {
namespace {

std::vector<Corner> read_triangles(const std::string& path) {
  // Other formats place their meshes by scene graphs, which are not followed here.
  if (!lower_case(path).ends_with(".stl") && !lower_case(path).ends_with(".obj"))
    throw Error("{}: a mesh must be an .stl or .obj file", path);
  Assimp::Importer importer;
  const aiScene* scene = importer.ReadFile(path, aiProcess_Triangulate);
  if (scene == nullptr) throw Error("cannot read the mesh {}: {}", path, in_quotes(importer.GetErrorString()));
  std::vector<Corner> corners;
  for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) {
    for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
      for (const unsigned index : std::span(face.mIndices, face.mNumIndices == 3 ? 3 : 0)) {
        corners.push_back({mesh->mVertices[index].x, mesh->mVertices[index].y, mesh->mVertices[index].z});
      }
    }
  }
  return corners;
}

}  // namespace

extern "C" TriangleReader aureole_mesh() { return read_triangles; }

}  // namespace aureole
