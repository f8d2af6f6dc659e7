// In and at the particle, the means over the eight cells at each corner, which have no checkerboard, are interpolated
// linearly. So is H, the curl of the potential -ik sum of P exp(ikR)/R. Outside, E is interpolated by parabolas.
#include "observables/lattice_field.hpp"

#include "matvec/backend.hpp"
#include "shapes/voxelize.hpp"

namespace aureole {
namespace {

Int3 corner_offset(int corner) { return {corner % 2, corner / 2 % 2, corner / 4}; }

Int3 rounded_down(const Vec3& r) { return {Index(std::floor(r.x)), Index(std::floor(r.y)), Index(std::floor(r.z))}; }

/// The cells of a region and of the sources, counted from `origin`.
std::vector<Run> runs_of(const Region& region, std::span<const Source> sources, const Int3& origin) {
  std::vector<Run> runs;
  for (const Source& source : sources) {
    if (!region.contains(source.cell)) append_voxel(runs, source.cell - origin, 0);
  }
  const Int3 low = region.low - origin, size = region.size();
  for (Index i = 0; i < size.y * size.z; ++i)
    runs.push_back({int(low.x), int(low.y + i % size.y), int(low.z + i / size.y), int(size.x), 0});
  std::ranges::sort(runs, {}, [](const Run& run) { return std::tuple(run.z, run.y, run.x); });
  return runs;
}

}  // namespace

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

LatticeField::LatticeField(std::span<const Source> sources, const Int3& box, const Region& region, const Method& method,
                           Threads& threads)
    : lattice_(method.lattice), region_(region) {
  Communicator alone;
  PhaseTimer unused;  // phases of the root alone would not be collective
  const Region whole = region.joined({{}, box});
  const Voxels cells = distribute(
      whole.size(), [&](Range) { return runs_of(region, sources, whole.low); }, alone);
  const auto backend = make_host_backend({alone, threads, unused}, cells, method.instruction_set, FftKind::fused);
  Space& space = backend->space();

  std::vector<Complex> values(3 * cells.count);
  std::vector<Index> places(Index(cell_count(region.size())));  // of the region's cells in a vector
  auto next = sources.begin();
  cells.for_each({0, cells.count}, [&](Index i, const Int3& shifted, int) {
    const Int3 cell = shifted + whole.low;
    if (next != sources.end() && next->cell == cell) std::copy_n(&next++->dipole.x, 3, &values[3 * i]);
    if (region.contains(cell)) places[region.number(cell)] = i;
  });
  Vector dipoles = space.make(Precision::fp64);
  space.write(values, dipoles);
  const auto convolve = [&](Interaction interaction) {
    Tensor tensor(std::move(interaction), lattice_);
    Vector x = space.clone(dipoles, method.precision);
    backend->convolution({&tensor, method.precision})->apply(x, x, 1, nullptr);
    return space.read(space.clone(x, Precision::fp64));
  };
  const auto spherical = [k = lattice_.k](double r) { return Radial{cis(k * r) / r, 0}; };
  std::vector<Complex> field = convolve(make_interaction({}, lattice_));
  std::vector<Complex> potential = convolve({[=](const Vec3& r) { return spherical(length(r)).at(r); }, spherical});
  const auto in = [&](std::vector<Complex>& all, const Int3& cell) -> CVec3& {
    return reinterpret_cast<CVec3&>(all[3 * places[region.number(cell)]]);
  };

  std::vector<bool> occupied(places.size());
  const Complex own_potential{2.38 / std::cbrt(lattice_.voxel_volume()), lattice_.k};  // the mean over a cube
  for (const auto& [cell, dipole, inner_field] : sources) {
    if (!region.contains(cell)) continue;
    occupied[region.number(cell)] = true;
    in(field, cell) = inner_field;
    in(potential, cell) = in(potential, cell) + own_potential * dipole;
  }

  for (const Index place : places) centres_.push_back({field[3 * place], field[3 * place + 1], field[3 * place + 2]});
  corners_.resize(places.size());
  const Int3 inner = region.size() - Int3{1, 1, 1};
  threads.for_ranges(inner.x * inner.y * inner.z, 1024, [&](Range part) {
    for (Index i = part.begin; i < part.end; ++i) {
      const Int3 first = region.low + Int3{i % inner.x, i / inner.x % inner.y, i / inner.x / inner.y};
      Corner& corner = corners_[region.number(first)];
      std::array<CVec3, 3> slopes{};
      for (int n = 0; n < 8; ++n) {
        const Int3 offset = corner_offset(n), cell = first + offset;
        corner.electric = corner.electric + 0.125 * in(field, cell);
        corner.filled += occupied[region.number(cell)] ? 1 : 0;
        for (int axis = 0; axis < 3; ++axis)
          slopes[axis] = slopes[axis] + (double(offset[axis]) - 0.5) / (2 * lattice_.sides[axis]) * in(potential, cell);
      }
      corner.magnetic = Complex{0, -lattice_.k} * curl([&](int axis) { return slopes.at(axis); });
    }
  });
}

int LatticeField::filled_from(const Int3& first) const {
  int filled = 0;
  for (int n = 0; n < 8; ++n) filled += corners_[region_.number(first + corner_offset(n))].filled;
  return filled;
}

CVec3 LatticeField::by_parabolas(const Int3& first, const Vec3& point) const {
  std::array<Vec3, 3> weights;
  for (int axis = 0; axis < 3; ++axis) {
    const double u = point[axis] - double(first[axis] + 1);
    weights[axis] = {u * (u - 1) / 2, 1 - u * u, u * (u + 1) / 2};
  }
  CVec3 sum;
  for (int n = 0; n < 9; ++n) {
    const CVec3* row = &centres_[region_.number(first + Int3{0, n % 3, n / 3})];
    sum = sum + weights[1][n % 3] * weights[2][n / 3] *
                    (weights[0].x * row[0] + weights[0].y * row[1] + weights[0].z * row[2]);
  }
  return sum;
}

NearField LatticeField::at(const Vec3& point) const {
  const Int3 low = Region::around(point).low;
  const Vec3 among_corners = point - to_real(low) - Vec3{0.5, 0.5, 0.5};
  const Int3 first = low + rounded_down(among_corners);
  const Vec3 t = among_corners - to_real(first - low);
  NearField field;
  for (int n = 0; n < 8; ++n) {
    const Int3 offset = corner_offset(n);
    const Corner& corner = corners_[region_.number(first + offset)];
    const double weight =
        (offset.x > 0 ? t.x : 1 - t.x) * (offset.y > 0 ? t.y : 1 - t.y) * (offset.z > 0 ? t.z : 1 - t.z);
    field += {weight * corner.electric, weight * corner.magnetic};
  }
  field.place = filled_from(first) == 64 ? NearField::inside : NearField::at_surface;
  // The nearest three cells along each axis, or else the next three, if those hold no voxel.
  for (int n = 0; n < 8 && field.place == NearField::at_surface; ++n) {
    Int3 start = first;
    for (int axis = 0; axis < 3; ++axis) {
      if (corner_offset(n)[axis] > 0) start[axis] = 2 * low[axis] + 1 - first[axis];
    }
    if (filled_from(start) > 0) continue;
    double variance = 0;  // of H's smoothing, which Helmholtz's equation undoes
    for (int axis = 0; axis < 3; ++axis)
      variance += (0.25 + t[axis] * (1 - t[axis])) * square(lattice_.sides[axis]) / 3;
    field = {by_parabolas(start, point), (1 + square(lattice_.k) * variance / 2) * field.magnetic};
  }
  return field;
}

}  // namespace aureole
