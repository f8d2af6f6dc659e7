#pragma once

#include "matvec/fused/line.hpp"
#include "matvec/fused/work_layout.hpp"
#include "matvec/host_workspace.hpp"

namespace aureole::AUREOLE_ISA {

/// The first and last pass: between a vector's runs and the work array, by transforms along y.
template <class T>
class LayerPass {
 public:
  LayerPass(const WorkLayout<T>& layout, Index length, HostWorkspace& workspace)
      : layout_(layout),
        workspace_(workspace),
        line_(workspace.voxels.box.y, length, 1),
        pitch_(odd_pitch(line_.room())) {
    constexpr Index tile_bytes = 192 << 10;  // stays in the second-level cache
    const Index widest = std::max<Index>(1, tile_bytes / (pitch_ * Index(sizeof(Pack<T>))));
    const Voxels& voxels = workspace.voxels;
    for (Index z = voxels.slab.begin; z < voxels.slab.end; ++z) {
      const Range packs = layout.layers[z].packs;
      for (Index i = 0, count = ceil_div(packs.size(), widest); i < count; ++i) {
        const Range part = even_share(packs.size(), count, i);
        tiles_.push_back({z, {packs.begin + part.begin, packs.begin + part.end}, voxels.layer(z)});
        widest_ = std::max(widest_, part.size());
      }
    }
  }

  /// With a parity along y, only the plus branch is made.
  void forward(const T* x, Pack<T>* work, int parity) const {
    workspace_.context.threads.for_each(std::ssize(tiles_), [&](Index i) { forward_tile(tiles_[i], x, work, parity); });
  }

  /// `sign` goes with the minus branch.
  void backward(const Pack<T>* work, int parity, T sign, std::complex<T> factor, const T* addend, T* y) const {
    workspace_.context.threads.for_each(
        std::ssize(tiles_), [&](Index i) { backward_tile(tiles_[i], work, parity, sign, factor, addend, y); });
  }

 private:
  struct Tile {
    Index z;
    Range packs;
    std::span<const Run> runs;
  };

  struct Scratch {
    Pack<T>*columns, *plus, *minus;
    T* row;
  };

  Scratch scratch() const {
    auto* const start =
        reinterpret_cast<Pack<T>*>(workspace_.scratch(((widest_ + 2) * pitch_ + widest_) * sizeof(Pack<T>)));
    Pack<T>* const lines = start + widest_ * pitch_;
    return {start, lines, lines + pitch_, reinterpret_cast<T*>(lines + 2 * pitch_)};
  }

  /// Calls copy(place in the tile's row, place in the vector, count), in real numbers, for the runs of row y, and
  /// steps past them.
  static void for_row(const Tile& tile, Index y, const Run*& run, auto copy) {
    constexpr Index reals = 2 * lanes<T>;
    for (; run != tile.runs.data() + tile.runs.size() && run->y == y; ++run) {
      const Index start = Index{6} * run->x, begin = std::max(start, reals * tile.packs.begin);
      const Index end = std::min(start + Index{6} * run->length, reals * tile.packs.end);
      if (begin < end) copy(begin - reals * tile.packs.begin, 6 * run->offset + begin - start, end - begin);
    }
  }

  Index position(const Tile& tile, int branch, Index pack) const {
    return layout_.layers[tile.z].origin(branch) + tile.packs.begin + pack - layout_.part_start;
  }

  Lookahead<T> across_planes(const Pack<T>* first) const {
    return {first, layout_.exceeds_cache() ? line_.length() : 0, layout_.part_pitch, ceil_div(16, line_.stages())};
  }

  void forward_tile(const Tile& tile, const T* x, Pack<T>* work, int parity) const {
    const Scratch s = scratch();
    const Index width = tile.packs.size(), pitch = pitch_, plane = layout_.part_pitch, length = line_.length();
    const Run* run = tile.runs.data();
    for (Index y = 0; y < line_.size(); ++y) {
      std::fill_n(s.row, 2 * lanes<T> * width, T{0});
      for_row(tile, y, run,
              [&](Index in_row, Index in_vector, Index count) { std::copy_n(x + in_vector, count, s.row + in_row); });
      for (Index pack = 0; pack < width; ++pack)
        s.columns[pack * pitch + y] = deinterleave(s.row + 2 * lanes<T> * pack);
    }
    for (Index pack = 0; pack < width; ++pack) {
      Pack<T>*const plus = work + position(tile, 0, pack), *const minus = work + position(tile, 1, pack);
      line_.forward(s.columns + pack * pitch, {s.plus, across_planes(plus)},
                    {parity == 0 ? s.minus : nullptr, across_planes(minus)});
      for (Index ky = 0; ky < length; ++ky) {
        plus[ky * plane] = s.plus[ky];
        if (parity == 0) minus[ky * plane] = s.minus[ky];
      }
    }
  }

  void backward_tile(const Tile& tile, const Pack<T>* work, int parity, T sign, std::complex<T> factor, const T* addend,
                     T* result) const {
    const Scratch s = scratch();
    const Index width = tile.packs.size(), pitch = pitch_, plane = layout_.part_pitch, length = line_.length();
    for (Index pack = 0; pack < width; ++pack) {
      const Pack<T>*const plus = work + position(tile, 0, pack), *const minus = work + position(tile, 1, pack);
      for (Index ky = 0; ky < length; ++ky) {
        s.plus[ky] = plus[ky * plane];
        if (parity == 0) s.minus[ky] = minus[ky * plane];
      }
      line_.backward({s.plus, across_planes(plus + 1)}, {parity == 0 ? s.minus : nullptr, across_planes(minus + 1)});
      const auto emit = [column = s.columns + pack * pitch, factor](Index y, const Pack<T>& value) {
        column[y] = value.times(factor.real(), factor.imag());
      };
      const auto mirror_signs = [&](Index) {
        return by_lane<T>(
            [&](int lane) { return ((tile.packs.begin + pack) * lanes<T> + lane) % 3 == 1 ? -parity : parity; });
      };
      parity == 0 ? line_.merge(s.plus, s.minus, sign, 0, emit) : line_.merge_mirrored(s.plus, mirror_signs, emit);
    }
    for (const Run* run = tile.runs.data(); run != tile.runs.data() + tile.runs.size();) {
      const Index y = run->y;
      for (Index pack = 0; pack < width; ++pack)
        interleave<T>(s.columns[pack * pitch + y], s.row + 2 * lanes<T> * pack);
      for_row(tile, y, run, [&](Index in_row, Index in_vector, Index count) {
        if (addend == nullptr) {
          std::copy_n(s.row + in_row, count, result + in_vector);
        } else {
          std::transform(s.row + in_row, s.row + in_row + count, addend + in_vector, result + in_vector, std::plus{});
        }
      });
    }
  }

  const WorkLayout<T>& layout_;
  HostWorkspace& workspace_;
  Line<T> line_;
  Index pitch_, widest_ = 0;
  std::vector<Tile> tiles_;
};

}  // namespace aureole::AUREOLE_ISA
