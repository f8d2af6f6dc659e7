#include "observables/lattice_sums.hpp"

#include "core/memory.hpp"
#include "matvec/backend.hpp"
#include "matvec/fftw_plan.hpp"
#include "matvec/line_plan.hpp"
#include "physics/green.hpp"
#include "shapes/voxelize.hpp"

namespace aureole {
namespace {

/// The cells of a region and of the sources, counted from `origin`.
std::vector<Run> runs_of(const Region& region, std::span<const VoxelDipole> sources, const Int3& origin) {
  std::vector<Run> runs;
  for (const VoxelDipole& source : sources) {
    if (!region.contains(source.cell)) append_voxel(runs, source.cell - origin, 0);
  }
  const Int3 low = region.low - origin, size = region.size();
  for (Index i = 0; i < size.y * size.z; ++i)
    runs.push_back({int(low.x), int(low.y + i % size.y), int(low.z + i / size.y), int(size.x), 0});
  std::ranges::sort(runs, {}, [](const Run& run) { return std::tuple(run.z, run.y, run.x); });
  return runs;
}

/// The circular convolution of one block's dipoles. Along each axis, entry j of the kernel is for the offset from the
/// block's last cell to cell j of the region, so the sum for that cell appears at j + block - 1, with no wrapping
/// round.
class BlockConvolution {
 public:
  BlockConvolution(const Lattice& lattice, const Region& region, const Int3& block, Threads& threads,
                   OffsetKernel given)
      : given_(std::move(given)),
        lattice_(lattice),
        region_(region),
        last_(block - Int3{1, 1, 1}),
        array_{{}, block_transform_lengths(region, block)},
        memory_(Index(cell_count(array_.high) * sizeof(Entry))),
        threads_(threads) {}

  /// For the block whose first cell this is.
  void add(const Int3& first, std::span<const VoxelDipole> sources, LatticeSums& sums) {
    const Region block{first, first + last_ + Int3{1, 1, 1}};
    const auto is_in_block = [&](const VoxelDipole& source) { return block.contains(source.cell); };
    if (std::ranges::none_of(sources, is_in_block)) return;
    for_cells(array_, [&](const Int3& cell) { at(cell) = kernel(region_.low + cell - (first + last_)); });
    for (const VoxelDipole& source : sources) {
      if (is_in_block(source)) at(source.cell - first).dipole = source.dipole;
    }
    transform(numbers_in_entry, FftwPlan::Direction::forward);
    const double scale = 1 / cell_count(array_.high);
    for_cells(array_, [&](const Int3& cell) {
      Entry& entry = at(cell);
      const CVec3 dipole = scale * entry.dipole, field = entry.tensor * dipole, potential = entry.scalar * dipole;
      entry.tensor = {{field.x, field.y, field.z, potential.x, potential.y, potential.z}};
    });
    transform(6, FftwPlan::Direction::backward);
    for_cells(region_, [&](const Int3& cell) {
      const Sym3& both = at(cell - region_.low + last_).tensor;
      const Index number = region_.number(cell);
      sums.field[number] = sums.field[number] + CVec3{both[0], both[1], both[2]};
      sums.potential[number] = sums.potential[number] + CVec3{both[3], both[4], both[5]};
    });
  }

 private:
  struct Entry {
    Sym3 tensor;  // after the multiplication, the field and the potential
    Complex scalar;
    CVec3 dipole;
  };
  static_assert(sizeof(Entry) == block_transform_bytes);
  static constexpr Index numbers_in_entry = sizeof(Entry) / sizeof(Complex);

  Entry& at(const Int3& cell) const { return memory_.data<Entry>()[array_.number(cell)]; }

  Entry kernel(const Int3& offset) const {
    if (given_) {
      const auto [tensor, scalar] = given_(offset);
      return {tensor, scalar, {}};
    }
    if (offset == Int3{}) return {};
    const Vec3 r = elementwise(to_real(offset), lattice_.sides);
    const auto f = spherical_wave_derivatives<3>(lattice_.k, length(r));
    return {point_factors(f, lattice_.k, 0).at(r), f[0], {}};
  }

  void for_cells(const Region& cells, auto visit) const {
    const Int3 size = cells.size();
    threads_.for_ranges(size.y * size.z, ceil_div(1024, size.x), [&](Range rows) {
      for (Index row = rows.begin; row < rows.end; ++row) {
        for (Index x = 0; x < size.x; ++x) visit(cells.low + Int3{x, row % size.y, row / size.y});
      }
    });
  }

  /// Of the first `width` numbers of each entry, one axis after another.
  void transform(Index width, FftwPlan::Direction direction) const {
    const Int3& lengths = array_.high;
    const Int3 strides{numbers_in_entry, numbers_in_entry * lengths.x, numbers_in_entry * lengths.x * lengths.y};
    for (int axis = 0; axis < 3; ++axis) {
      const FftwPlan plan({{lengths[axis], strides[axis]}}, width, direction);
      Region starts = array_;
      starts.high[axis] = 1;
      const Int3 count = starts.high;
      threads_.for_ranges(Index(cell_count(count)), 16, [&](Range lines) {
        for (Index i = lines.begin; i < lines.end; ++i)
          plan.run(&at({i % count.x, i / count.x % count.y, i / count.x / count.y}).tensor[0]);
      });
    }
  }

  OffsetKernel given_;
  Lattice lattice_;
  Region region_;
  Int3 last_;  // a block's last cell, from its first
  Region array_;
  Buffer memory_;
  Threads& threads_;
};

}  // namespace

Int3 rounded_down(const Vec3& r) { return {Index(std::floor(r.x)), Index(std::floor(r.y)), Index(std::floor(r.z))}; }

Region Region::around(const Vec3& point) {
  const Int3 low = rounded_down(point) - Int3{1, 1, 1};
  return {low, low + Int3{4, 4, 4}};
}

Region Region::joined(const Region& other) const {
  Region both;
  for (int axis = 0; axis < 3; ++axis) {
    both.low[axis] = std::min(low[axis], other.low[axis]);
    both.high[axis] = std::max(high[axis], other.high[axis]);
  }
  return both;
}

bool Region::contains(const Int3& cell) const {
  const auto along = [&](int axis) { return Range{low[axis], high[axis]}.contains(cell[axis]); };
  return along(0) && along(1) && along(2);
}

LatticeSums sums_on_joined_box(const SourceLattice& from, std::span<const VoxelDipole> sources, const Region& region,
                               Threads& threads) {
  Communicator alone;
  PhaseTimer unused;  // phases of the root alone would not be collective
  const Region whole = region.joined({{}, from.box});
  const Voxels cells = distribute(whole.size(), [&](Range) { return runs_of(region, sources, whole.low); }, alone);
  const auto backend = make_host_backend({alone, threads, unused}, cells, from.instruction_set, FftKind::fused);
  Space& space = backend->space();

  const Vector dipoles = [&] {
    std::vector<Complex> values(3 * cells.count);
    auto next = sources.begin();
    cells.for_each({0, cells.count}, [&](Index i, const Int3& shifted, int) {
      if (next != sources.end() && next->cell == shifted + whole.low) std::copy_n(&next++->dipole.x, 3, &values[3 * i]);
    });
    Vector written = space.make(Precision::fp64);
    space.write(values, written);
    return space.clone(written, from.precision);
  }();
  const auto convolved = [&](Interaction interaction) {
    Tensor tensor(std::move(interaction), from.lattice);
    Vector x = space.clone(dipoles, from.precision);
    backend->convolution({&tensor, from.precision})->apply(x, x, 1, nullptr);
    return space.clone(x, Precision::fp64);
  };
  const auto sum = [&](Interaction interaction) {
    const std::vector<Complex> values = space.read(convolved(std::move(interaction)));
    std::vector<CVec3> in_region(Index(cell_count(region.size())));
    cells.for_each({0, cells.count}, [&](Index i, const Int3& shifted, int) {
      if (const Int3 cell = shifted + whole.low; region.contains(cell))
        in_region[region.number(cell)] = {values[3 * i], values[3 * i + 1], values[3 * i + 2]};
    });
    return in_region;
  };
  const auto spherical = [k = from.lattice.k](double r) { return Radial{cis(k * r) / r, 0}; };
  return {sum(make_interaction({}, from.lattice)),
          sum({[=](const Vec3& r) { return spherical(length(r)).at(r); }, spherical})};
}

Int3 block_transform_lengths(const Region& region, const Int3& block) {
  const Int3 offsets = region.size() + block - Int3{1, 1, 1};
  return {smooth_length(offsets.x), smooth_length(offsets.y), smooth_length(offsets.z)};
}

LatticeSums sums_by_blocks(const SourceLattice& from, std::span<const VoxelDipole> sources, const Region& region,
                           const Int3& block, Threads& threads, const OffsetKernel& kernel) {
  const auto cells = Index(cell_count(region.size()));
  LatticeSums sums{std::vector<CVec3>(cells), std::vector<CVec3>(cells)};
  BlockConvolution convolution(from.lattice, region, block, threads, kernel);
  const auto layer = [](const VoxelDipole& source) { return source.cell.z; };
  for (Index z = 0; z < from.box.z; z += block.z) {
    const std::span slab(std::ranges::lower_bound(sources, z, {}, layer),
                         std::ranges::lower_bound(sources, z + block.z, {}, layer));
    for (Index y = 0; y < from.box.y; y += block.y) {
      for (Index x = 0; x < from.box.x; x += block.x) convolution.add({x, y, z}, slab, sums);
    }
  }
  return sums;
}

}  // namespace aureole
