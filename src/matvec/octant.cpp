#include "matvec/octant.hpp"

#include <algorithm>

namespace aureole {
namespace {

/// An offset that folds onto an entry of the circulant, with its weight for even and for odd elements.
struct Tap {
  Index offset;
  double even, odd;

  void add(const Sym3& value, int axis, Sym3& sum) const {
    for (int element = 0; element < 6; ++element)
      sum[element] += (element >= 3 && element - 3 != axis ? odd : even) * value[element];
  }
};

/// The window is 1 - |o|/L with L = 2 M, and the period L carries a change of sign.
std::array<Tap, 2> taps(Index offset, Index length) {
  if (offset == 0) return {{{0, 1, 0}, {length, 0, 1}}};
  const double far = double(offset) / double(2 * length);
  return {{{offset, 1 - far, 1 - far}, {2 * length - offset, -far, far}}};
}

}  // namespace

Octant::Octant(const ConvolutionSpec& spec, const Int3& box, const Int3& lengths, Threads& threads, Filler filler)
    : spec_(spec), lengths_(lengths), extent_(spec.circulant_root ? lengths + lengths : box) {
  if (!spec.slab.empty()) extent_.z = box.z;
  spec.tensor->prepare(extent_, spec.circulant_root.has_value(), threads);
  if (LatticeGreen* lattice = spec.tensor->lattice_green();
      lattice != nullptr && (filler == Filler::host || spec.tensor->radial_table(extent_).empty()))
    lattice->store(extent_, threads);
}

void Octant::row(int table, Index y, Index z, std::span<Sym3> values) const {
  if (spec_.circulant_root) return circulant_row(y, z, values);
  const Index used = y < extent_.y && (table > 0 || z < extent_.z) ? extent_.x : 0;
  std::ranges::fill(values.subspan(used), Sym3{});
  if (used == 0) return;
  if (table > 0) return reflection_row(table, y, z, values.first(used));
  spec_.tensor->row(y, z, values.first(used), false);
}

void Octant::reflection_row(int table, Index y, Index z, std::span<Sym3> values) const {
  for (Index x = 0; x < std::ssize(values); ++x) {
    const auto at = [&](Index layer_sum) {
      return layer_sum <= 2 * extent_.z - 2 ? spec_.reflection({x, y, layer_sum}) : Sym3{};
    };
    const Sym3 above = at(lengths_.z - 1 + z), below = at(lengths_.z - 1 - z);
    for (int element = 0; element < 6; ++element) {
      values[x][element] = (above[element] + (is_odd(table, element, 2) ? -1.0 : 1.0) * below[element]) / 2.0;
    }
  }
}

void Octant::circulant_row(Index y, Index z, std::span<Sym3> values) const {
  std::vector<Sym3> line(extent_.x), folded(extent_.x);
  const bool is_slab = !spec_.slab.empty();
  const std::array in_z = is_slab ? std::array<Tap, 2>{{{z, 1, 1}}} : taps(z, lengths_.z);
  for (const Tap& along_z : std::span(in_z).first(is_slab ? 1 : 2)) {
    for (const Tap& along_y : taps(y, lengths_.y)) {
      Sym3 in_y{}, weights{};
      along_y.add({{1, 1, 1, 1, 1, 1}}, 1, in_y);
      along_z.add(in_y, 2, weights);
      spec_.tensor->row(along_y.offset, along_z.offset, line, true);
      for (Index x = 0; x < extent_.x; ++x) {
        for (int element = 0; element < 6; ++element) folded[x][element] += weights[element].real() * line[x][element];
      }
    }
  }
  const Sym3 factors = spec_.circulant_factors();
  for (Index x = 0; x < lengths_.x; ++x) {
    Sym3 sum{};
    for (const Tap& along_x : taps(x, lengths_.x)) along_x.add(folded[along_x.offset], 0, sum);
    for (int element = 0; element < 6; ++element) values[x][element] = factors[element] * sum[element];
  }
  if (y == 0 && z == 0 && !is_slab) values[0] = values[0] + Sym3::scalar(1);
}

}  // namespace aureole
