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

/// The sheet is the domain that is neither the lowest nor the highest along the normal.
CutVoxel::Sheet find_sheet(const Sounding& sounding, const CutVoxel& cut, const Vec3& sides) {
  const Vec3 rise = elementwise(cut.facing.normal(), sides);
  const auto height = [&](const Stretch& stretch, double offset) {
    return rise[stretch.axis] * offset + rise[(stretch.axis + 1) % 3] * even_columns.at(stretch.column[0]) +
           rise[(stretch.axis + 2) % 3] * even_columns.at(stretch.column[1]);
  };
  const auto ends = [&](const Stretch& stretch) {
    return std::minmax({height(stretch, stretch.from), height(stretch, stretch.to)});
  };
  const int lowest = std::ranges::min(sounding.stretches, {}, [&](const Stretch& s) { return ends(s).first; }).domain;
  const int highest = std::ranges::max(sounding.stretches, {}, [&](const Stretch& s) { return ends(s).second; }).domain;
  const auto is_between = [&](const CutVoxel::Share& share) {
    return share.fraction != 0 && share.domain != lowest && share.domain != highest;
  };
  if (std::ranges::count_if(cut.shares, is_between) != 1) return {};
  const int sheet = std::ranges::find_if(cut.shares, is_between)->domain;
  if (lowest != highest) return cut.shares[2].fraction != 0 ? CutVoxel::Sheet{sheet} : CutVoxel::Sheet{};

  double moment = 0, inside = 0, below = 0, above = 0;
  const auto middle = [&](const Stretch& stretch) { return height(stretch, (stretch.from + stretch.to) / 2); };
  for (const Stretch& stretch : sounding.stretches) {
    if (stretch.domain != sheet) continue;
    moment += (stretch.to - stretch.from) * middle(stretch);
    inside += stretch.to - stretch.from;
  }
  for (const Stretch& stretch : sounding.stretches) {
    if (stretch.domain != sheet) (middle(stretch) < moment / inside ? below : above) += stretch.to - stretch.from;
  }
  const double lesser_side = std::min(below, above) / (below + inside + above);
  return lesser_side < negligible_volume ? CutVoxel::Sheet{} : CutVoxel::Sheet{sheet, float(lesser_side)};
}

CutLayer smooth_layer(const Surveyor& surveyor, const UniquePart& part, const Vec3& sides, Index z) {
  CutLayer layer;
  Sounding sounding;
  for (const Run& run : surveyor.scan(part.along(0), part.along(1), z)) {
    for (Int3 cell{run.x, run.y, z}; cell.x < run.x + run.length; ++cell.x) {
      if (run.material >= 0) {
        append_voxel(layer.runs, {cell.x, cell.y, 0}, run.material);
        continue;
      }
      surveyor.sound(cell, run.material, sounding);
      CutVoxel* cut = part.append(cell, shares_by_volume(sounding), negligible_volume, sounding.normals, layer);
      if (cut != nullptr && cut->facing.is_smooth()) cut->sheet = find_sheet(sounding, *cut, sides);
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
      threads.for_each(some.size(),
                       [&](Index i) { made[i] = smooth_layer(surveyor, part, grid.sides, some.begin + i); });
      return made;
    };
    return part.whole_layers(layers, make, threads, cuts);
  };
}

}  // namespace aureole
