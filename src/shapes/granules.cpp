#include "shapes/granules.hpp"

#include "shapes/random_shape.hpp"

namespace aureole {

Granules::Granules(const Int3& box, const LayerSource& host, const GranuleRequest& request, bool exact_fraction,
                   std::uint64_t seed)
    : box_(box), host_material_(request.domain - 1), diameter_(request.diameter), vacant_(Index(cell_count(box))) {
  constexpr Index layers_at_once = 64;
  double host_voxels = 0;
  for (Index z = 0; z < box.z; z += layers_at_once) {
    for (const Run& run : host({z, std::min(box.z, z + layers_at_once)})) {
      if (run.material != host_material_) continue;
      std::fill_n(vacant_.begin() + bit({run.x, run.y, run.z}), run.length, true);
      host_voxels += run.length;
    }
  }
  if (host_voxels == 0) throw Error("-granul: domain {} has no voxels", request.domain);
  const double spheres = host_voxels * request.volume_fraction * 6 / (pi * cube(diameter_)), count = std::ceil(spheres);
  if (count > 100 * host_voxels) throw Error("-granul: the granules are far smaller than a voxel");
  if (exact_fraction && count > 0) diameter_ *= std::cbrt(spheres / count);

  Dice dice(seed);
  const auto uniform = [&](Index cells) { return dice.uniform() * double(cells) - 0.5; };
  const double patience = 1e5 * cell_count(box) / host_voxels;
  for (double failures = 0; double(centres_.size()) < count;) {
    failures = try_place({uniform(box.x), uniform(box.y), uniform(box.z)}) ? 0 : failures + 1;
    if (failures > patience) {
      throw Error("-granul: only {} of {} granules fit; lower the volume fraction or the diameter", centres_.size(),
                  count);
    }
  }
}

bool Granules::try_place(const Vec3& centre) {
  const auto is_vacant = [&](const Int3& cell) {
    for (int axis = 0; axis < 3; ++axis) {
      if (cell[axis] < 0 || cell[axis] >= box_[axis]) return false;
    }
    return bool(vacant_[bit(cell)]);
  };
  const double radius = diameter_ / 2;
  const auto span = [&](int axis) {
    return Range{Index(std::ceil(centre[axis] - radius)), Index(std::floor(centre[axis] + radius)) + 1};
  };
  const auto all_cells = [&](auto test) {
    for (Index z = span(2).begin; z < span(2).end; ++z) {
      for (Index y = span(1).begin; y < span(1).end; ++y) {
        for (Index x = span(0).begin; x < span(0).end; ++x) {
          const Vec3 offset = to_real({x, y, z}) - centre;
          if (dot(offset, offset) <= radius * radius && !test(Int3{x, y, z})) return false;
        }
      }
    }
    return true;
  };
  if (diameter_ > double(std::min({box_.x, box_.y, box_.z}) + 1)) return false;
  if (!is_vacant({std::lround(centre.x), std::lround(centre.y), std::lround(centre.z)}) || !all_cells(is_vacant))
    return false;
  all_cells([&](const Int3& cell) {
    vacant_[bit(cell)] = false;
    return true;
  });
  centres_.push_back(centre - 0.5 * to_real(box_ - Int3{1, 1, 1}));
  return true;
}

std::vector<Run> Granules::carve(std::span<const Run> host, int material) const {
  std::vector<Run> runs;
  for (const Run& run : host) {
    for (Int3 cell{run.x, run.y, run.z}; cell.x < run.x + run.length; ++cell.x) {
      append_voxel(runs, cell, run.material == host_material_ && !vacant_[bit(cell)] ? material : run.material);
    }
  }
  return runs;
}

}  // namespace aureole
