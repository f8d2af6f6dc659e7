#include "observables/periodic_sums.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "observables/lattice_field.hpp"
#include "shapes/voxels.hpp"

namespace aureole {
namespace {

/// The particle itself, and those of its images that are on the same grid and may reach into a region.
std::vector<PeriodImage> images_near(const PeriodicCell& cell, const SourceLattice& from, const Region& region) {
  const Vec3& sides = from.lattice.sides;
  const Int3 span = region.joined({{}, from.box}).size();
  const double reach = cell.periods() == 1 ? double(span[cell.axis()]) : std::hypot(double(span.x), double(span.y));
  std::vector<PeriodImage> images;
  for (const Vec3& image : cell.translations(cell.is_commensurate() ? reach : 0)) {
    const Int3 shift{std::lround(image.x / sides.x), std::lround(image.y / sides.y), 0};
    if (std::abs(shift.x) < span.x && std::abs(shift.y) < span.y)
      images.push_back({shift, cis(dot(cell.bloch, image))});
  }
  return images;
}

std::vector<VoxelDipole> voxels_within(const PeriodicCell& cell, const SourceLattice& from,
                                       std::span<const VoxelDipole> sources, const Region& region) {
  std::vector<VoxelDipole> found;
  for (const auto& [shift, phase] : images_near(cell, from, region)) {
    for (const auto& [place, dipole, field] : sources) {
      if (region.contains(place + shift)) found.push_back({place + shift, phase * dipole, phase * field});
    }
  }
  return found;
}

struct CellMember {
  Index number;
  Vec3 place;  // in cell numbers
  Complex phase;
};

/// Takes each wanted point to its like in the central cell. Those that are then near each other share a tile.
auto in_central_cell(const PeriodicCell& cell, const SourceLattice& from, std::span<const Vec3> points,
                     auto is_wanted) {
  constexpr Index least_tile_side = 64;
  std::map<std::tuple<Index, Index, Index>, std::vector<CellMember>> tiles;
  for (Index i = 0; i < std::ssize(points); ++i) {
    if (!is_wanted(i)) continue;
    const Vec3 image = cell.nearest_translation(points[i]);
    CellMember member{i, {}, cis(dot(cell.bloch, image))};
    Int3 tile;
    for (int axis = 0; axis < 3; ++axis) {
      const double from_centre = (points[i][axis] - image[axis]) / from.lattice.sides[axis];
      member.place[axis] = from_centre + double(from.box[axis] - 1) / 2;
      tile[axis] = std::lround(from_centre / double(std::max(least_tile_side, from.box[axis] + 8)));
    }
    tiles[{tile.z, tile.y, tile.x}].push_back(member);
  }
  return tiles;
}

/// No point is so far from the endless target that its field is one outgoing wave.
SourceLattice endless(SourceLattice from) {
  from.box = {1'000 * longest_side, 1, 1};
  return from;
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
  const auto is_wanted = [&](Index i) { return fields[i].place != NearField::in_substrate; };
  for (const auto& [tile, members] : in_central_cell(cell, from, points, is_wanted)) {
    Region region = Region::around(members.front().place);
    for (const CellMember& member : members) region = region.joined(Region::around(member.place));
    const LatticeField field(endless(from), voxels_within(cell, from, sources, region), region,
                             periodic_sums(cell, from, sources, region, threads), threads);
    threads.for_ranges(std::ssize(members), 256, [&](Range part) {
      for (const auto& [number, place, phase] : std::span(members).subspan(part.begin, part.size())) {
        const NearField own = field.at(place);
        fields[number] = {phase * own.electric, phase * own.magnetic, own.place};
      }
    });
  }
}

void add_transposed_periodic_field(const PeriodicCell& cell, const SourceLattice& from, std::span<const Vec3> points,
                                   std::span<const NearField> factors, const TransposedField& target,
                                   Threads& threads) {
  std::optional<PeriodicKernels> kernels;
  const Repetition repetition{
      [&](const Region& region) { return images_near(cell, from, region); },
      [&](const SourceLattice& box, const Region& region) {
        return kernels.emplace(cell, box, region, EwaldNumbers::with_scalar, threads).with(PeriodicKernels::scalar);
      }};
  for (const auto& [tile, members] :
       in_central_cell(cell, from, points, [&](Index i) { return is_weighted(factors[i]); })) {
    std::vector<WeightedPlace> places;
    places.reserve(members.size());
    for (const auto& [number, place, phase] : members)
      places.push_back({place, {phase * factors[number].electric, phase * factors[number].magnetic}});
    add_transposed_lattice_field(endless(from), places, repetition, target, threads);
  }
}

}  // namespace aureole
