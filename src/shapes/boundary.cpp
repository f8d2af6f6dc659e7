#include "shapes/boundary.hpp"

#include <map>

#include "shapes/cut_layers.hpp"
#include "shapes/survey.hpp"

namespace aureole {
namespace {

constexpr std::array even_columns{-0.4, -0.2, 0.0, 0.2, 0.4};
constexpr double negligible_volume = 5e-4;

CutVoxel::Shares shares_by_volume(const Sounding& sounding) {
  std::map<int, double> lengths;  // by domain
  for (const Stretch& stretch : sounding.stretches) lengths[stretch.domain] += stretch.to - stretch.from;
  CutVoxel::Shares shares{};
  for (const auto& [domain, length] : lengths)
    shares.insert(domain, length / double(square(even_columns.size())) / sounding.bundles);
  return shares;
}

CutLayer smooth_layer(const Surveyor& surveyor, const UniquePart& part, Index z) {
  CutLayer layer;
  Sounding sounding;
  for (const Run& run : surveyor.scan(part.along(0), part.along(1), z)) {
    for (Int3 cell{run.x, run.y, z}; cell.x < run.x + run.length; ++cell.x) {
      if (run.material >= 0) {
        append_voxel(layer.runs, {cell.x, cell.y, 0}, run.material);
        continue;
      }
      surveyor.sound(cell, run.material, sounding);
      part.append(cell, shares_by_volume(sounding), negligible_volume, sounding.normals, layer);
    }
  }
  return layer;
}

}  // namespace

LayerSource smooth_boundary(const Shape& shape, const Grid& grid, Threads& threads, std::vector<CutVoxel>& cuts) {
  return [&](Range layers) {
    const Surveyor surveyor(shape, grid, {even_columns.begin(), even_columns.end()});
    const UniquePart part(shape, grid);
    const auto make = [&](Range some) {
      std::vector<CutLayer> made(some.size());
      threads.for_each(some.size(), [&](Index i) { made[i] = smooth_layer(surveyor, part, some.begin + i); });
      return made;
    };
    return part.whole_layers(layers, make, threads, cuts);
  };
}

}  // namespace aureole
