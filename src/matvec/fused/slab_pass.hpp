#pragma once

#include "matvec/fused/slab_inverse.hpp"
#include "matvec/fused/work_layout.hpp"

namespace aureole::AUREOLE_ISA {

/// The middle pass of a slab's preconditioner, on one group of ky in cache: for each layer, transpose so that the lanes
/// hold that group, and transform x; multiply across the layers; go back.
template <class T>
class SlabPass {
 public:
  SlabPass(const ConvolutionSpec& spec, HostWorkspace& workspace)
      : workspace_(workspace),
        lengths_(lateral_lengths(spec.min_lengths(workspace.voxels.box))),
        along_x_(workspace.voxels.box.x, lengths_.x, 3),
        branch_pitch_(odd_pitch(along_x_.length())),
        inverse_(spec, lengths_, workspace) {}

  const Int3& lengths() const { return lengths_; }
  /// What a way there and back multiplies by.
  double gain() const { return 4 * double(lengths_.x * lengths_.y); }
  T minus_sign(int /*axis*/) const { return 1; }

  /// On all planes at once.
  void convolve(const WorkLayout<T>& layout, Range /*planes*/, Pack<T>* data, Index pitch, Parity parity) const {
    const Index branches = parity.y == 0 ? 2 : 1;
    workspace_.context.threads.for_each(branches * inverse_.groups(), [&](Index task) {
      const Index group = task / branches;
      convolve_group({layout, parity, int(task % branches), group, data + group * lanes<T> * pitch, pitch});
    });
  }

 private:
  struct Task {
    const WorkLayout<T>& layout;
    Parity parity;
    int y_branch;
    Index group;
    Pack<T>* planes;  ///< The group's first.
    Index pitch;      ///< From plane to plane, in packs.
  };

  static Int3 lateral_lengths(const Int3& least) {
    const Int3 chosen = choose_lengths(least, stage_costs, 1);
    return {chosen.x, chosen.y, least.z};
  }

  void convolve_group(const Task& task) const {
    const Index layers = std::ssize(task.layout.layers), branches = task.parity.x == 0 ? 2 : 1;
    const Index room = round_up(along_x_.room(), lanes<T>) + lanes<T>, step = branches * branch_pitch_;
    auto* const values =
        reinterpret_cast<Pack<T>*>(workspace_.scratch((room + layers * step + 4 * inverse_.order()) * sizeof(Pack<T>)));
    Pack<T>*const lines = values + room, *const unknowns = lines + layers * step;
    const auto plus = [=](Index z) { return lines + z * step; };
    const auto minus = [&](Index z) { return branches == 2 ? plus(z) + branch_pitch_ : nullptr; };

    const bool x_is_folded = task.parity.folded && task.parity.x != 0;
    const auto x_signs = mirror_signs_along_x<T>(task.parity.x);
    Pack<T>* const row = values + (x_is_folded ? along_x_.size() / 6 * 3 : 0);
    for (Index z = 0; z < layers; ++z) {
      std::fill_n(row, task.layout.row_packs * lanes<T>, Pack<T>{});
      for_packs(task, z, row, [](auto in_planes, auto in_row) { transpose_packs<T>(in_planes, in_row); });
      if (x_is_folded) along_x_.unfold(values, x_signs);
      along_x_.forward(values, {plus(z)}, {minus(z)});
    }
    for (Index kx = 0; kx < lengths_.x; ++kx) {
      multiply(task, kx, {plus(0) + 3 * kx, step, 1}, unknowns);
      if (branches == 2) multiply(task, kx, {minus(0) + 3 * kx + 2, step, -1}, unknowns);
    }
    const auto emit = [=](Index i, const Pack<T>& value) { values[i] = value; };
    for (Index z = 0; z < layers; ++z) {
      along_x_.backward({plus(z)}, {minus(z)});
      branches == 2 ? along_x_.merge(plus(z), minus(z), 1, 0, emit)
                    : along_x_.merge_mirrored(plus(z), x_is_folded, x_signs, emit);
      for_packs(task, z, row, [](auto in_planes, auto in_row) { transpose_packs<T>(in_row, in_planes); });
    }
  }

  /// Calls visit(in_planes, in_row) for each square of packs that the layer's voxels reach.
  void for_packs(const Task& task, Index z, Pack<T>* row, auto visit) const {
    const auto& layer = task.layout.layers[z];
    const Index planes = lengths_.y - task.group * lanes<T>, pitch = task.pitch;
    Pack<T> spare{};  // for the lanes beyond the last plane
    for (Index pack = layer.packs.begin; pack < layer.packs.end; ++pack) {
      Pack<T>* const first = task.planes + layer.origin(task.y_branch) + pack;
      visit([=, &spare](int i) -> auto& { return i < planes ? first[i * pitch] : spare; },
            [=](int i) -> auto& { return row[pack * lanes<T> + i]; });
    }
  }

  /// The values of all layers at one frequency. A minus branch has its components in reverse order.
  struct Column {
    Pack<T>* first;
    Index step, direction;

    Pack<T>& at(Index z, Index component) const { return first[z * step + direction * component]; }
  };

  void multiply(const Task& task, Index kx, Column column, Pack<T>* scratch) const {
    const Index order = inverse_.order();
    // Reversing an axis is a change of that component's sign before and after.
    const std::array<T, 3> flips{T(column.direction), T(1 - 2 * task.y_branch), 1}, first_flips{flips[0], flips[1], -1};
    const auto for_unknowns = [&](auto visit) {
      for (Index i = 0; i < order / 3; ++i) unrolled<3>([&](auto c) { visit(3 * i + c, i, c); });
    };
    Pack<T>*const even = scratch, *const odd = scratch + order, *const result = scratch + 2 * order;
    if (task.parity.folded && task.parity.z != 0) {
      for_unknowns([&](Index u, Index i, int c) { scratch[u] = column.at(i, c).times(first_flips[c]); });
      inverse_.multiply(task.group, task.parity.z, kx, scratch, result);
      for_unknowns([&](Index u, Index i, int c) { column.at(i, c) = result[u].times(flips[c]); });
      return;
    }
    for_unknowns([&](Index u, Index i, int c) {
      const T weight = first_flips[c] * inverse_.weight(i);
      const Pack<T> upper = column.at(inverse_.upper_layer(i), c).times(weight);
      const Pack<T> lower = column.at(inverse_.lower_layer(i), c).times(weight * T(inverse_.mirror_sign(c, 1)));
      even[u] = upper + lower;
      odd[u] = upper - lower;
    });
    inverse_.multiply(task.group, 1, kx, even, result);
    inverse_.multiply(task.group, -1, kx, odd, result + order);
    for_unknowns([&](Index u, Index i, int c) {
      const T weight = flips[c] * inverse_.weight(i);
      Pack<T>&upper = column.at(inverse_.upper_layer(i), c), &lower = column.at(inverse_.lower_layer(i), c);
      upper = Pack<T>{};  // a middle layer is both, and takes the sum
      lower = (result[u] - result[order + u]).times(weight * T(inverse_.mirror_sign(c, 1)));
      upper = upper + (result[u] + result[order + u]).times(weight);
    });
  }

  HostWorkspace& workspace_;
  Int3 lengths_;
  Line<T> along_x_;
  Index branch_pitch_;
  SlabInverse<T> inverse_;
};

}  // namespace aureole::AUREOLE_ISA
