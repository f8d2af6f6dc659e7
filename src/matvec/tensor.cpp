#include "matvec/tensor.hpp"

#include <algorithm>

namespace aureole {
namespace {

constexpr Index max_stored_side = 48, roughly_stored_side = 4;

Index largest_square(const Int3& extent) {
  const Int3 corner = extent - Int3{1, 1, 1};
  return dot(corner, corner);
}

/// The axes, in the order of a vector's components from the least.
std::array<int, 3> ascending_axes(const Int3& v) {
  std::array axes{0, 1, 2};
  std::ranges::sort(axes, {}, [&](int axis) { return std::pair(v[axis], axis); });
  return axes;
}

/// On a cubic lattice, an exchange of axes exchanges a tensor's elements alike. This is the one that brings an offset
/// into the order of a box's sides, and so keeps it in the box: axis a becomes result[a].
std::array<int, 3> exchange_into_order(const Int3& offset, const Int3& box) {
  const std::array<int, 3> order = ascending_axes(box);
  std::array<int, 3> from = order, result{};
  std::ranges::sort(from, {}, [&](int axis) { return std::pair(offset[axis], std::pair(box[axis], axis)); });
  for (int i = 0; i < 3; ++i) result[from[i]] = order[i];
  return result;
}

}  // namespace

void Tensor::prepare(const Int3& extent, bool rough, Threads& threads) {
  const Index entries = largest_square(extent) + 1, known = std::max<Index>(1, std::ssize(radial_));
  if (interaction_.radial && lattice_.is_cubic() && entries > known && double(entries) < cell_count(extent)) {
    radial_.resize(entries);
    threads.for_ranges(entries - known, 1024, [&](Range part) {
      for (Index i = known + part.begin; i < known + part.end; ++i)
        radial_[i] = interaction_.radial(std::sqrt(double(i)));
    });
  }
  if (lattice_green_ != nullptr) lattice_green_->cover(extent, threads);
  Int3 wanted;
  for (int axis = 0; axis < 3; ++axis) {
    wanted[axis] =
        std::max(stored_extent_[axis], std::min(extent[axis], rough ? roughly_stored_side : max_stored_side));
  }
  if (!interaction_.costly || wanted == stored_extent_ || (rough && !stored_.empty())) return;
  stored_ = tabulated(wanted, threads);
  stored_extent_ = wanted;
}

std::vector<Sym3> Tensor::tabulated(const Int3& extent, Threads& threads) const {
  constexpr std::array no_exchange{0, 1, 2};
  const bool axes_are_alike = lattice_.is_cubic() && odd_axis_ < 0;
  std::vector<Sym3> table(Index(cell_count(extent)));
  const auto at = [&](const Int3& cell) -> Sym3& { return table[(cell.z * extent.y + cell.y) * extent.x + cell.x]; };
  const auto for_offsets = [&](const auto& visit) {
    threads.for_each(extent.y * extent.z, [&](Index row) {
      for (Int3 cell{0, row % extent.y, row / extent.y}; cell.x < extent.x; ++cell.x)
        visit(cell, axes_are_alike ? exchange_into_order(cell, extent) : no_exchange);
    });
  };
  for_offsets([&](const Int3& cell, const std::array<int, 3>& to) {
    if (to == no_exchange && cell != Int3{}) at(cell) = interaction_.at(elementwise(to_real(cell), lattice_.sides));
  });
  for_offsets([&](const Int3& cell, const std::array<int, 3>& to) {
    if (to == no_exchange) return;
    Int3 image;
    for (int axis = 0; axis < 3; ++axis) image[to[axis]] = cell[axis];
    for (int element = 0; element < 6; ++element) at(cell)[element] = at(image)[element / 3 * 3 + to[element % 3]];
  });
  return table;
}

bool Tensor::is_tabulated(const Int3& extent) const { return largest_square(extent) < std::ssize(radial_); }

std::span<const Radial> Tensor::radial_table(const Int3& extent) const {
  return is_tabulated(extent) && !added_ ? radial_ : std::span<const Radial>{};
}

void Tensor::row(Index y, Index z, std::span<Sym3> values, bool rough) const {
  continuum_row(y, z, values, rough);
  if (lattice_green_ != nullptr) lattice_green_->correct_row(y, z, values);
  for (Index x = 0; added_ && x < std::ssize(values); ++x)
    values[x] = values[x] + added_(elementwise(to_real({x, y, z}), lattice_.sides));
}

void Tensor::continuum_row(Index y, Index z, std::span<Sym3> values, bool rough) const {
  const Index count = std::ssize(values);
  if (is_tabulated({count, y + 1, z + 1})) {
    const Radial* table = &radial_[y * y + z * z];
    for (Index x = 0; x < count; ++x) values[x] = table[x * x].at(to_real({x, y, z}));
    return;
  }
  const Index stored = y < stored_extent_.y && z < stored_extent_.z ? std::min(count, stored_extent_.x) : 0;
  if (stored > 0) std::copy_n(&stored_[(z * stored_extent_.y + y) * stored_extent_.x], stored, values.begin());
  for (Index x = stored; x < count; ++x) {
    const Vec3 r = elementwise(to_real({x, y, z}), lattice_.sides);
    if (x + y + z == 0) {
      values[x] = {};
    } else if (lattice_green_ != nullptr) {
      values[x] = interaction_.radial(length(r)).at(r);
    } else {
      values[x] = rough && interaction_.costly ? point_tensor(lattice_.k, length(r)).at(r) : interaction_.at(r);
    }
  }
}

Sym3 Tensor::at(const Int3& offset) const {
  const Vec3 r = elementwise(to_real(offset), lattice_.sides);
  const Sym3 direct = offset == Int3{} ? Sym3{} : interaction_.at(r);
  return added_ ? direct + added_(r) : direct;
}

}  // namespace aureole
