#pragma once

#include "matvec/fused/layer_spectrum.hpp"
#include "matvec/host_workspace.hpp"

namespace aureole::AUREOLE_ISA {

/// For each lateral frequency, the matrix across the layers that ConvolutionSpec::slab asks for. The lanes are
/// consecutive values of ky, and make one group.
///
/// A slab is its own mirror image in z, so the matrix is one block for even fields and one for odd ones. A block's
/// unknowns are 3 i + component in layer i of the upper half, scaled as by a Folding. At one frequency a block is
/// symmetric only once the sign of its z columns is changed. The lower triangle of that is kept.
template <class T>
class SlabInverse {
 public:
  SlabInverse(const ConvolutionSpec& spec, const Int3& lengths, HostWorkspace& workspace)
      : lengths_(lengths),
        order_(3 * ceil_div(lengths.z, 2)),
        triangle_(order_ * (order_ + 1) / 2),
        values_(groups() * 2 * lengths.x * triangle_ * Index(sizeof(Pack<T>))) {
    const Context& context = workspace.context;
    const PhaseTimer::Scope scope(context.timer, Phase::tensor_transform);
    const Octant octant(spec, workspace.voxels.box, lengths, context.threads);
    const Line<T> along_y(lengths.y, lengths.y, 1), along_x(lengths.x, lengths.x, 6);
    context.threads.for_each(lengths.z, [&](Index z) { transform_layer(octant, z, along_x, along_y, workspace); });
    context.threads.for_each(groups(), [&](Index group) { invert_group(group, spec.slab, workspace); });
  }

  Index groups() const { return ceil_div(lengths_.y, lanes<T>); }
  /// The unknowns of a block.
  Index order() const { return order_; }

  /// The sign with which the mirror in z gives a component back, in a field of this parity.
  static int mirror_sign(Index component, int parity) { return component == 2 ? -parity : parity; }
  /// The mirror image of layer i of the upper half, and the weight of both in that layer's unknowns.
  Index upper_layer(Index i) const { return lengths_.z / 2 + i; }
  Index lower_layer(Index i) const { return lengths_.z - 1 - upper_layer(i); }
  T weight(Index i) const { return upper_layer(i) == lower_layer(i) ? T(0.5) : T(std::numbers::sqrt2 / 2); }

  /// x must come with the sign of its z components changed.
  void multiply(Index group, int parity, Index kx, const Pack<T>* x, Pack<T>* y) const {
    const Pack<T>* row = block(group, parity, kx);
    for (Index i = 0; i < order_; row += ++i) {
      const Pack<T> own = x[i];
      Pack<T> sum = row[i] * own;
      for (Index j = 0; j < i; ++j) {
        const Pack<T> element = loaded_once(row[j]);
        prefetch(row + j + triangle_);
        sum = sum + element * x[j];
        y[j] = multiply_add(y[j], element, own);
      }
      y[i] = sum;
    }
  }

 private:
  Pack<T>* block(Index group, int parity, Index kx) const {
    return values_.data<Pack<T>>() + ((2 * group + (parity > 0 ? 0 : 1)) * lengths_.x + kx) * triangle_;
  }

  /// Leaves the spectrum for one offset z where the group's blocks will be, which take more room than all offsets.
  void transform_layer(const Octant& octant, Index z, const Line<T>& along_x, const Line<T>& along_y,
                       HostWorkspace& workspace) {
    const Index row_packs = ceil_div(6 * lengths_.x, lanes<T>), pitch = odd_pitch(groups() * lanes<T>);
    auto* const columns = reinterpret_cast<Pack<T>*>(workspace.scratch(row_packs * (pitch + lanes<T>)*sizeof(Pack<T>)));
    Pack<T>* const line = columns + row_packs * pitch;
    std::fill(columns, line, Pack<T>{});
    transform_layer_along_y(octant, 0, z, lengths_.x, along_y, columns, pitch, workspace.context.timer);
    const Oddness<T> parity(octant, 0);
    for (Index group = 0; group < groups(); ++group) {
      for (Index pack = 0; pack < row_packs; ++pack) {
        transpose_packs<T>([&](int i) -> auto& { return columns[pack * pitch + group * lanes<T> + i]; },
                           [&](int i) -> auto& { return line[pack * lanes<T> + i]; });
      }
      along_x.symmetric_spectrum(line, parity.along_x());
      std::copy_n(line, along_x.length(), block(group, 1, 0) + z * along_x.length());
    }
  }

  void invert_group(Index group, std::span<const double> shares, HostWorkspace& workspace) {
    const Index line = 6 * lengths_.x, count = lengths_.z * line;
    auto* const spectra = reinterpret_cast<Pack<T>*>(workspace.scratch((count + order_) * sizeof(Pack<T>)));
    std::copy_n(block(group, 1, 0), count, spectra);
    std::vector<T> roots(order_);  // of the shares
    for (Index u = 0; u < order_; ++u) roots[u] = T(std::sqrt(shares[upper_layer(u / 3)]));
    for (const int parity : {1, -1}) {
      for (Index kx = 0; kx < lengths_.x; ++kx) {
        Pack<T>* const matrix = block(group, parity, kx);
        for_elements(matrix, [&](Index u, Index v, Pack<T>& element) {
          element = coupling(spectra + 6 * kx, line, u, v, parity).times(roots[u] * roots[v]);
          if (u == v) element.re += 1;
          element = element.times(T(mirror_sign(u % 3, 1)));
        });
        negate_and_invert(matrix, spectra + count);
        for_elements(matrix, [&](Index u, Index v, Pack<T>& element) {
          element = element.times(-1 / (roots[u] * roots[v]));
          if (u == v) element.re += T(mirror_sign(u % 3, 1)) * (1 - 1 / square(roots[u]));
        });
      }
    }
  }

  void for_elements(Pack<T>* matrix, auto visit) const {
    for (Index u = 0; u < order_; ++u) {
      for (Index v = 0; v <= u; ++v) visit(u, v, *matrix++);
    }
  }

  /// Of unknown u to an earlier one, from the tensors at the offsets 0, 1, ... in z, which are `pitch` apart.
  Pack<T> coupling(const Pack<T>* tensors, Index pitch, Index u, Index v, int parity) const {
    const Index i = u / 3, j = v / 3, a = u % 3, b = v % 3, element = a == b ? a : 6 - a - b;
    const Pack<T> direct = tensors[(i - j) * pitch + element];
    const Pack<T> mirrored = tensors[(upper_layer(i) - lower_layer(j)) * pitch + element];
    return (direct + mirrored.times(T(mirror_sign(b, parity)))).times(2 * weight(i) * weight(j));
  }

  /// By a sweep on each unknown in turn. The medium's loss keeps the pivots from zero.
  void negate_and_invert(Pack<T>* matrix, Pack<T>* column) const {
    const auto at = [=](Index u, Index v) -> Pack<T>& {
      return matrix[std::max(u, v) * (std::max(u, v) + 1) / 2 + std::min(u, v)];
    };
    for (Index pivot = 0; pivot < order_; ++pivot) {
      for (Index u = 0; u < order_; ++u) column[u] = at(u, pivot);
      const Pack<T> inverse = reciprocal<T>(column[pivot]);
      for (Index u = 0; u < order_; ++u) {
        const Pack<T> factor = column[u] * inverse, negated = factor.times(T(-1));
        Pack<T>* const row = &at(u, 0);
        for (Index v = 0; v <= u && u != pivot; ++v) row[v] = multiply_add(row[v], negated, column[v]);
        at(u, pivot) = factor;
      }
      at(pivot, pivot) = inverse.times(T(-1));
    }
  }

  Int3 lengths_;
  Index order_, triangle_;
  Buffer values_;
};

}  // namespace aureole::AUREOLE_ISA
