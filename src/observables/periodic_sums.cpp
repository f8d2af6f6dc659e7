#include "observables/periodic_sums.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "observables/lattice_field.hpp"
#include "shapes/voxels.hpp"

namespace aureole {
namespace {

/// The voxels that lie in a region, with those of the images where these are on the same grid.
std::vector<VoxelDipole> voxels_within(const PeriodicCell& cell, const SourceLattice& from,
                                       std::span<const VoxelDipole> sources, const Region& region) {
  const Vec3& sides = from.lattice.sides;
  const Int3 span = region.joined({{}, from.box}).size();
  const double reach = cell.periods() == 1 ? double(span[cell.axis()]) : std::hypot(double(span.x), double(span.y));
  std::vector<VoxelDipole> found;
  for (const Vec3& image : cell.translations(cell.is_commensurate() ? reach : 0)) {
    const Int3 shift{std::lround(image.x / sides.x), std::lround(image.y / sides.y), 0};
    if (std::abs(shift.x) >= span.x || std::abs(shift.y) >= span.y) continue;
    const Complex phase = cis(dot(cell.bloch, image));
    for (const auto& [place, dipole, field] : sources) {
      if (region.contains(place + shift)) found.push_back({place + shift, phase * dipole, phase * field});
    }
  }
  return found;
}

}  // namespace

PeriodicKernels::PeriodicKernels(const PeriodicCell& cell, const SourceLattice& from, const Region& region,
                                 EwaldNumbers numbers, Threads& threads)
    : offsets_{region.low - from.box + Int3{1, 1, 1}, region.high},
      width_(Index(numbers)),
      table_(ewald_table(cell, from.lattice.k,
                         {{offsets_.low.x, offsets_.high.x}, {offsets_.low.y, offsets_.high.y}, from.lattice.sides},
                         {offsets_.low.z, offsets_.high.z}, numbers, from.instruction_set, threads)) {}

OffsetKernel PeriodicKernels::with(Index number) const {
  return [this, number](const Int3& offset) {
    std::pair<Sym3, Complex> entry{};
    if (!offsets_.contains(offset)) return entry;
    const auto numbers = table_.at(offset.x, offset.y).subspan(width_ * (offset.z - offsets_.low.z));
    std::copy_n(numbers.begin(), 6, entry.first.begin());
    entry.second = numbers[number];
    return entry;
  };
}

LatticeSums periodic_sums(const PeriodicCell& cell, const SourceLattice& from, std::span<const VoxelDipole> sources,
                          const Region& region, Threads& threads) {
  const PeriodicKernels kernels(cell, from, region, EwaldNumbers::with_scalar, threads);
  return sums_by_blocks(from, sources, region, from.box, threads, kernels.with(PeriodicKernels::scalar));
}

void set_periodic_field(const PeriodicCell& cell, const SourceLattice& from, std::span<const VoxelDipole> sources,
                        std::span<const Vec3> points, std::span<NearField> fields, Threads& threads) {
  // Each point is taken to its like in the central cell, and those that are then near each other share a region.
  struct Member {
    Index number;
    Vec3 place;  // in cell numbers
    Complex phase;
  };
  constexpr Index least_tile_side = 64;
  std::map<std::tuple<Index, Index, Index>, std::vector<Member>> tiles;
  for (Index i = 0; i < std::ssize(points); ++i) {
    if (fields[i].place == NearField::in_substrate) continue;
    const Vec3 image = cell.nearest_translation(points[i]);
    Member member{i, {}, cis(dot(cell.bloch, image))};
    Int3 tile;
    for (int axis = 0; axis < 3; ++axis) {
      const double from_centre = (points[i][axis] - image[axis]) / from.lattice.sides[axis];
      member.place[axis] = from_centre + double(from.box[axis] - 1) / 2;
      tile[axis] = std::lround(from_centre / double(std::max(least_tile_side, from.box[axis] + 8)));
    }
    tiles[{tile.z, tile.y, tile.x}].push_back(member);
  }
  // No point is so far from the endless target that its field is one outgoing wave.
  SourceLattice endless = from;
  endless.box = {1'000 * longest_side, 1, 1};
  for (const auto& [tile, members] : tiles) {
    Region region = Region::around(members.front().place);
    for (const Member& member : members) region = region.joined(Region::around(member.place));
    const LatticeField field(endless, voxels_within(cell, from, sources, region), region,
                             periodic_sums(cell, from, sources, region, threads), threads);
    threads.for_ranges(std::ssize(members), 256, [&](Range part) {
      for (const auto& [number, place, phase] : std::span(members).subspan(part.begin, part.size())) {
        const NearField own = field.at(place);
        fields[number] = {phase * own.electric, phase * own.magnetic, own.place};
      }
    });
  }
}

}  // namespace aureole
