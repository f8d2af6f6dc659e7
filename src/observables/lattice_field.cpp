// In and at the particle, the means over the eight cells at each corner, which have no checkerboard, are interpolated
// linearly. So is H, the curl of the potential -ik sum of P exp(ikR)/R. Outside, E is interpolated by parabolas. Far
// outside, so are E and the potential after the phase of an outgoing wave is taken out.
#include "observables/lattice_field.hpp"

namespace aureole {
namespace {

Int3 corner_offset(int corner) { return {corner % 2, corner / 2 % 2, corner / 4}; }

}  // namespace

LatticeField::LatticeField(const SourceLattice& from, std::span<const VoxelDipole> sources, const Region& region,
                           LatticeSums sums, Threads& threads)
    : lattice_(from.lattice),
      middle_(0.5 * to_real(from.box - Int3{1, 1, 1})),
      radius_(0.5 * length(elementwise(to_real(from.box), lattice_.sides))),
      region_(region),
      centres_(std::move(sums.field)),
      potentials_(std::move(sums.potential)),
      corners_(centres_.size()) {
  std::vector<bool> occupied(centres_.size());
  const Complex own = own_potential(lattice_);
  for (const auto& [cell, dipole, inner_field] : sources) {
    if (!region.contains(cell)) continue;
    const Index number = region.number(cell);
    occupied[number] = true;
    centres_[number] = inner_field;
    potentials_[number] = potentials_[number] + own * dipole;
  }

  const Int3 inner = region.size() - Int3{1, 1, 1};
  threads.for_ranges(inner.x * inner.y * inner.z, 1024, [&](Range part) {
    for (Index i = part.begin; i < part.end; ++i) {
      const Int3 first = region.low + Int3{i % inner.x, i / inner.x % inner.y, i / inner.x / inner.y};
      Corner& corner = corners_[region.number(first)];
      std::array<CVec3, 3> slopes{};
      for (int n = 0; n < 8; ++n) {
        const Int3 offset = corner_offset(n);
        const Index number = region.number(first + offset);
        corner.electric = corner.electric + 0.125 * centres_[number];
        corner.filled += occupied[number] ? 1 : 0;
        for (int axis = 0; axis < 3; ++axis)
          slopes[axis] = slopes[axis] + (double(offset[axis]) - 0.5) / (2 * lattice_.sides[axis]) * potentials_[number];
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

NearField LatticeField::as_outgoing_wave(const Vec3& point, const Vec3& direction) const {
  // With f = exp(i K . r) g, the weight of a cell in f is its weight in g times the phase from the cell to the point.
  const Int3 nearest = rounded_down(point + Vec3{0.5, 0.5, 0.5});
  std::array<CVec3, 3> weights, slopes;
  for (int axis = 0; axis < 3; ++axis) {
    const double u = point[axis] - double(nearest[axis]), side = lattice_.sides[axis],
                 carrier = lattice_.k * direction[axis];
    const Vec3 parabola{u * (u - 1) / 2, 1 - u * u, u * (u + 1) / 2}, derivative{u - 0.5, -2 * u, u + 0.5};
    for (int j = 0; j < 3; ++j) {
      const Complex phase = cis(carrier * side * (u + 1 - j));
      weights[axis][j] = parabola[j] * phase;
      slopes[axis][j] = Complex{derivative[j] / side, carrier * parabola[j]} * phase;
    }
  }
  CVec3 electric;
  std::array<CVec3, 3> gradient{};
  for (int n = 0; n < 9; ++n) {
    const int y = n % 3, z = n / 3;
    const Index row = region_.number(nearest + Int3{-1, y - 1, z - 1});
    const auto along_x = [row](const CVec3& w, const std::vector<CVec3>& f) {
      return w.x * f[row] + w.y * f[row + 1] + w.z * f[row + 2];
    };
    const CVec3 potential = along_x(weights[0], potentials_);
    electric = electric + weights[1][y] * weights[2][z] * along_x(weights[0], centres_);
    gradient[0] = gradient[0] + weights[1][y] * weights[2][z] * along_x(slopes[0], potentials_);
    gradient[1] = gradient[1] + slopes[1][y] * weights[2][z] * potential;
    gradient[2] = gradient[2] + weights[1][y] * slopes[2][z] * potential;
  }
  return {electric, Complex{0, -lattice_.k} * curl([&](int axis) { return gradient.at(axis); })};
}

NearField LatticeField::at(const Vec3& point) const {
  // From twice the radius on, all waves travel within 30 degrees of the radial direction.
  const Vec3 outwards = elementwise(point - middle_, lattice_.sides);
  if (length(outwards) > 2 * radius_ + 4) return as_outgoing_wave(point, normalized(outwards));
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
