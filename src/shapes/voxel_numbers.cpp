#include "shapes/voxel_numbers.hpp"

#include <tuple>

namespace aureole {

const Run* VoxelFinder::run_at(const Int3& cell) {
  const auto holds = [&](std::size_t i) {
    if (i >= runs_.size()) return false;
    const Run& run = runs_[i];
    return run.z == cell.z && run.y == cell.y && Range{run.x, run.x + run.length}.contains(cell.x);
  };
  if (!holds(last_)) ++last_;
  if (holds(last_)) return &runs_[last_];
  const auto start = [](const Run& run) { return std::tuple<Index, Index, Index>(run.z, run.y, run.x); };
  const auto after = std::ranges::upper_bound(runs_, std::tuple(cell.z, cell.y, cell.x), {}, start);
  last_ = std::max<Index>(after - runs_.begin() - 1, 0);
  return holds(last_) ? &runs_[last_] : nullptr;
}

std::vector<Index> numbers_among(const Voxels& among, const Voxels& of, const std::function<Int3(const Int3&)>& image) {
  std::vector<Index> numbers(of.count);
  VoxelFinder finder(among);
  of.for_each({0, of.count}, [&](Index i, const Int3& cell, int) { numbers[i] = finder.number_at(image(cell)); });
  return numbers;
}

std::vector<Index> numbers_among(const Voxels& among, const Voxels& of) {
  return numbers_among(among, of,
                       [shift = shift_between(of.box, among.box)](const Int3& cell) { return cell + shift; });
}

std::vector<CVec3> picked(std::span<const CVec3> values, std::span<const Index> numbers) {
  std::vector<CVec3> some(numbers.size());
  for (std::size_t i = 0; i < some.size(); ++i) {
    if (numbers[i] != no_voxel) some[i] = values[numbers[i]];
  }
  return some;
}

}  // namespace aureole
