#include "observables/transposed_field.hpp"

#include "observables/lattice_field.hpp"
#include "physics/green.hpp"
#include "shapes/voxel_numbers.hpp"

namespace aureole {
namespace {

Int3 cell_numbered(const Region& region, Index number) {
  const Int3 size = region.size();
  return region.low + Int3{number % size.x, number / size.x % size.y, number / size.x / size.y};
}

LatticeSums zero_sums(const Region& region) {
  const auto cells = std::size_t(cell_count(region.size()));
  return {std::vector<CVec3>(cells), std::vector<CVec3>(cells)};
}

/// The factors that one point puts on the field and the potential in the cells round it. They are read off the
/// interpolation itself, which is linear, by setting one cell at a time.
LatticeSums probe_interpolation(const SourceLattice& from, const WeightedPlace& point, const Region& region,
                                std::vector<VoxelDipole> voxels, Threads& threads) {
  const auto answer_to = [&](LatticeSums given) {
    for (VoxelDipole& voxel : voxels) voxel.field = given.field[region.number(voxel.cell)];
    return LatticeField(from, voxels, region, std::move(given), threads).at(point.place);
  };
  LatticeSums factors = zero_sums(region);
  const Index cells = std::ssize(factors.field);
  const auto& [on_electric, on_magnetic, place] = point.factors;
  // The components of E do not mix, so each tells the weight of another cell.
  for (Index first = 0; first < cells && on_electric != CVec3{}; first += 3) {
    const Index count = std::min<Index>(3, cells - first);
    LatticeSums given = zero_sums(region);
    for (Index c = 0; c < count; ++c) given.field[first + c][c] = 1;
    const CVec3 weights = answer_to(std::move(given)).electric;
    for (Index c = 0; c < count; ++c) factors.field[first + c] = weights[c] * on_electric;
  }
  for (Index i = 0; i < 3 * cells && on_magnetic != CVec3{}; ++i) {
    LatticeSums given = zero_sums(region);
    given.potential[i / 3][i % 3] = 1;
    factors.potential[i / 3][i % 3] = dot(on_magnetic, answer_to(std::move(given)).magnetic);
  }
  return factors;
}

/// Calls visit(cell, the voxel's own cell, phase) for each cell of a region that a voxel or an image fills.
void for_filled_cells(const Region& region, const Voxels& particle, std::span<const PeriodImage> images, auto visit) {
  VoxelFinder finder(particle);
  for (const auto& [shift, phase] : images) {
    for (Index number = 0; number < Index(cell_count(region.size())); ++number) {
      const Int3 cell = cell_numbered(region, number);
      if (finder.run_at(cell - shift) != nullptr) visit(cell, cell - shift, phase);
    }
  }
}

void add_transposed_plain_sum(const Lattice& lattice, std::span<const WeightedPlace> places,
                              const TransposedField& target, Threads& threads) {
  const Int3 shift = shift_between(target.canvas.box, target.particle.box);
  threads.for_ranges(target.canvas.count, ceil_div(10'000, std::ssize(places)), [&](Range part) {
    target.canvas.for_each(part, [&](Index i, const Int3& cell, int) {
      for (const auto& [place, factors] : places) {
        const Vec3 offset = elementwise(place - to_real(cell + shift), lattice.sides);
        if (offset == Vec3{}) continue;  // an empty cell
        const auto f = spherical_wave_derivatives<3>(lattice.k, length(offset));
        target.field[i] = target.field[i] + point_factors(f, lattice.k, 0).at(offset) * factors.electric +
                          Complex{0, -lattice.k} * f[1] * cross(factors.magnetic, offset);
      }
    });
  });
}

}  // namespace

void add_transposed_lattice_field(const SourceLattice& from, std::span<const WeightedPlace> places,
                                  const Repetition& repetition, const TransposedField& target, Threads& threads) {
  Region region = Region::around(places.front().place);
  for (const WeightedPlace& point : places) region = region.joined(Region::around(point.place));
  const std::vector<PeriodImage> images = repetition.images ? repetition.images(region) : std::vector<PeriodImage>(1);
  LatticeSums factors = zero_sums(region);
  constexpr Index points_at_once = 1024;
  for (Index first = 0; first < std::ssize(places); first += points_at_once) {
    std::vector<LatticeSums> probed(std::min(points_at_once, std::ssize(places) - first));
    threads.for_each(std::ssize(probed), [&](Index i) {
      const Region around = Region::around(places[first + i].place);
      std::vector<VoxelDipole> voxels;
      for_filled_cells(around, target.particle, images,
                       [&](const Int3& cell, const Int3&, Complex) { voxels.push_back({cell, {}, {}}); });
      probed[i] = probe_interpolation(from, places[first + i], around, std::move(voxels), threads);
    });
    for (Index i = first; const auto& [field, potential] : probed) {
      const Region around = Region::around(places[i++].place);
      for (Index own = 0; own < std::ssize(field); ++own) {
        const Index number = region.number(cell_numbered(around, own));
        factors.field[number] = factors.field[number] + field[own];
        factors.potential[number] = factors.potential[number] + potential[own];
      }
    }
  }

  const Voxels& canvas = target.canvas;
  const Int3 shift = shift_between(target.particle.box, canvas.box);
  VoxelFinder finder(canvas);
  for_filled_cells(region, target.particle, images, [&](const Int3& cell, const Int3& own, Complex phase) {
    const CVec3 on_field = std::exchange(factors.field[region.number(cell)], {});
    const Index i = finder.number_at(own + shift);
    if (i == no_voxel) return;  // another rank has it
    target.inner[i] = target.inner[i] + phase * on_field;
    target.field[i] =
        target.field[i] + phase * LatticeField::own_potential(from.lattice) * factors.potential[region.number(cell)];
  });
  if (canvas.count == 0) return;

  // The same convolution, with the region as its source and the offsets reversed.
  SourceLattice on_canvas = from, on_region = from;
  on_canvas.box = canvas.box;
  on_region.box = region.size();
  OffsetKernel reversed;
  if (repetition.kernel) {
    reversed = [kernel = repetition.kernel(on_canvas, {region.low + shift, region.high + shift})](const Int3& offset) {
      return kernel(-offset);
    };
  }
  const Int3 origin = region.low + shift;
  const Region slab{Int3{0, 0, canvas.slab.begin} - origin, Int3{canvas.box.x, canvas.box.y, canvas.slab.end} - origin};
  for (const auto member : {&LatticeSums::field, &LatticeSums::potential}) {
    std::vector<VoxelDipole> sources;
    for (Index number = 0; const CVec3& factor : factors.*member) {
      if (const Int3 cell = cell_numbered(region, number++); factor != CVec3{})
        sources.push_back({cell - region.low, factor, {}});
    }
    if (sources.empty()) continue;
    const LatticeSums sums = sums_by_blocks(on_region, sources, slab, on_region.box, threads, reversed);
    canvas.for_each({0, canvas.count}, [&](Index i, const Int3& cell, int) {
      target.field[i] = target.field[i] + (sums.*member)[slab.number(cell - origin)];
    });
  }
}

void add_transposed_direct_field(const DirectFieldSetting& setting, std::span<const Vec3> points,
                                 std::span<const NearField> factors, const TransposedField& target, Threads& threads) {
  std::vector<VoxelDipole> sources;
  sources.reserve(target.particle.total);
  for (const Run& run : target.particle.runs) {
    for (Index x = run.x; x < run.x + run.length; ++x) sources.push_back({{x, run.y, run.z}, {}, {}});
  }
  const TileSetting tiling = tiling_for(setting, sources);
  const FieldTiles plan = divide_into_tiles(tiling, points);
  for (const FieldTile& tile : plan.tiles) {
    std::vector<WeightedPlace> places;
    for (const Index i : std::span(plan.order).subspan(tile.members.begin, tile.members.size())) {
      if (is_weighted(factors[i])) places.push_back({tiling.in_cells(points[i]), factors[i]});
    }
    if (places.empty()) continue;
    if (tile.way == FieldTile::Way::plain_sum || tile.way == FieldTile::Way::outgoing_waves) {
      add_transposed_plain_sum(tiling.from.lattice, places, target, threads);
    } else {
      add_transposed_lattice_field(tiling.from, places, {}, target, threads);
    }
  }
}

}  // namespace aureole
