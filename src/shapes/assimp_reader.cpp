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

std::vector<Corner> read_triangles(const std::string& path, std::string_view bytes, const std::string& format) {
  Assimp::Importer importer;
  const aiScene* scene = importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, format.c_str());
  if (scene == nullptr) throw Error("cannot read the mesh {}: {}", path, in_quotes(importer.GetErrorString()));
  std::vector<Corner> corners, polygon;
  for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) {
    for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
      polygon.clear();
      for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
        if (index >= mesh->mNumVertices) throw Error("{}: a face has a vertex that is not listed", path);
        polygon.push_back({mesh->mVertices[index].x, mesh->mVertices[index].y, mesh->mVertices[index].z});
      }
      append_polygon(corners, polygon);
    }
  }
  return corners;
}

}  // namespace

extern "C" TriangleReader aureole_mesh() { return read_triangles; }

}  // namespace aureole
