#include "observables/direct_field.hpp"

#include <optional>

#include "core/memory.hpp"
#include "observables/lattice_field.hpp"
#include "observables/outgoing_waves.hpp"
#include "physics/green.hpp"

namespace aureole {
namespace {

/// At a point in cell numbers.
NearField plain_sum(const Lattice& lattice, std::span<const VoxelDipole> sources, const Vec3& point) {
  const double k = lattice.k;
  NearField sum;
  for (const VoxelDipole& source : sources) {
    const Vec3 offset = elementwise(point - to_real(source.cell), lattice.sides);
    const auto f = spherical_wave_derivatives<3>(k, length(offset));
    sum += {point_factors(f, k, 0).at(offset) * source.dipole, Complex{0, -k} * f[1] * cross(offset, source.dipole)};
  }
  return sum;
}

std::optional<LatticeField> lattice_for(const FieldTile& tile, const SourceLattice& from,
                                        std::span<const VoxelDipole> sources, Threads& threads) {
  if (tile.way == FieldTile::Way::plain_sum) return std::nullopt;
  LatticeSums sums = tile.way == FieldTile::Way::joined_box
                         ? sums_on_joined_box(from, sources, tile.region, threads)
                         : sums_by_blocks(from, sources, tile.region, tile.block, threads);
  return LatticeField(from, sources, tile.region, std::move(sums), threads);
}

/// Of the sphere round the sources, about the centre of the box.
double radius_of(const Int3& box, const Lattice& lattice, std::span<const VoxelDipole> sources) {
  double radius = 0;
  for (const VoxelDipole& source : sources)
    radius =
        std::max(radius, length(elementwise(to_real(source.cell) - 0.5 * to_real(box - Int3{1, 1, 1}), lattice.sides)));
  return radius;
}

void add_outgoing_waves(const OutgoingWaves& waves, std::span<const Index> numbers, std::span<const Vec3> points,
                        std::span<NearField> fields, Threads& threads) {
  constexpr Index points_at_once = 16;
  threads.for_ranges(std::ssize(numbers), points_at_once, [&](Range part) {
    const auto own = numbers.subspan(part.begin, part.size());
    std::vector<Vec3> places;
    for (const Index i : own) places.push_back(points[i]);
    std::vector<NearField> direct = waves.at(places);
    for (std::size_t j = 0; j < own.size(); ++j) fields[own[j]] = direct[j] += fields[own[j]];
  });
}

}  // namespace

TileSetting tiling_for(const DirectFieldSetting& setting, std::span<const VoxelDipole> sources) {
  const auto& [voxel_lattice, precision, instruction_set] = setting.method;
  return {{setting.box, voxel_lattice, precision, instruction_set},
          double(sources.size()),
          setting.is_sparse,
          setting.floor,
          spare_memory(setting.ranks_on_node),
          radius_of(setting.box, voxel_lattice, sources)};
}

void add_direct_field(const DirectFieldSetting& setting, std::span<const VoxelDipole> sources,
                      std::span<const Vec3> points, std::span<NearField> fields, Threads& threads) {
  const TileSetting tiling = tiling_for(setting, sources);
  const FieldTiles plan = divide_into_tiles(tiling, points);
  for (const FieldTile& tile : plan.tiles) {
    const auto numbers = std::span(plan.order).subspan(tile.members.begin, tile.members.size());
    if (tile.way == FieldTile::Way::outgoing_waves) {
      add_outgoing_waves({tiling.from, sources, tile.degree, threads}, numbers, points, fields, threads);
      continue;
    }
    const std::optional<LatticeField> lattice = lattice_for(tile, tiling.from, sources, threads);
    const Index grain = lattice ? 256 : ceil_div(10'000, std::ssize(sources));
    threads.for_ranges(std::ssize(numbers), grain, [&](Range part) {
      for (const Index i : numbers.subspan(part.begin, part.size())) {
        const Vec3 point = tiling.in_cells(points[i]);
        NearField direct = lattice ? lattice->at(point) : plain_sum(tiling.from.lattice, sources, point);
        fields[i] = direct += fields[i];
      }
    });
  }
}

}  // namespace aureole
