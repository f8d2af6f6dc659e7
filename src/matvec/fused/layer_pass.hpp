#pragma once

#include "matvec/fused/line.hpp"
#include "matvec/fused/work_layout.hpp"
#include "matvec/host_workspace.hpp"

namespace aureole::AUREOLE_ISA {

/// The first and last pass: between a vector's runs and the work array, by transforms along y.
template <class T>
class LayerPass {
 public:
  /// The voxels are the workspace's, or their upper part.
  LayerPass(const WorkLayout<T>& layout, const Voxels& voxels, Index length, double twist, HostWorkspace& workspace)
      : layout_(layout),
        workspace_(workspace),
        rows_(voxels.box.y),
        line_(workspace.voxels.box.y, length, 1, twist),
        pitch_(odd_pitch(line_.room())) {
    constexpr Index tile_bytes = 192 << 10;  // stays in the second-level cache
    const Index widest = std::max<Index>(1, tile_bytes / (pitch_ * Index(sizeof(Pack<T>))));
    const Index layers_below = workspace.voxels.box.z - voxels.box.z;
    for (const Index layer : workspace.space.layer_order()) {
      const Index z = layer - layers_below;
      if (z < 0) continue;
      const Range packs = layout.layers[z].packs;
      for (Index i = 0, count = ceil_div(packs.size(), widest); i < count; ++i) {
        const Range part = even_share(packs.size(), count, i);
        const Range own{packs.begin + part.begin, packs.begin + part.end};
        tiles_.push_back({z, own, pieces_of(voxels.layer(z), own)});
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
  /// Neighbouring voxels of one row and tile, whatever their materials. Places and the count are in real numbers.
  struct Piece {
    Index y, in_row, in_vector, count;
  };

  struct Tile {
    Index z;
    Range packs;
    std::vector<Piece> pieces;
  };

  static std::vector<Piece> pieces_of(std::span<const Run> runs, Range packs) {
    const Index first = 2 * lanes<T> * packs.begin, last = 2 * lanes<T> * packs.end;
    std::vector<Piece> pieces;
    for (const Run& run : runs) {
      const Index start = Index{6} * run.x, begin = std::max(start, first);
      const Index count = std::min(start + Index{6} * run.length, last) - begin;
      if (count <= 0) continue;
      if (pieces.empty() || pieces.back().y != run.y || pieces.back().in_row + pieces.back().count != begin - first)
        pieces.push_back({run.y, begin - first, 6 * run.offset + begin - start, 0});
      pieces.back().count += count;
    }
    return pieces;
  }

  /// Rows take turns in a ring: one that was just written cannot be read at another alignment without a wait.
  static constexpr Index ring_rows = 4;

  struct Scratch {
    Pack<T>*columns, *plus, *minus, *ring;
    Index width;

    T* row(Index y) const { return reinterpret_cast<T*>(ring + y % ring_rows * width); }
  };

  Scratch scratch() const {
    auto* const start = reinterpret_cast<Pack<T>*>(
        workspace_.scratch(((widest_ + 2) * pitch_ + ring_rows * widest_) * sizeof(Pack<T>)));
    Pack<T>* const lines = start + widest_ * pitch_;
    return {start, lines, lines + pitch_, lines + 2 * pitch_, widest_};
  }

  bool is_folded() const { return rows_ < line_.size(); }

  Index position(const Tile& tile, int branch, Index pack) const {
    return layout_.layers[tile.z].origin(branch) + tile.packs.begin + pack - layout_.part_start;
  }

  Lookahead<T> across_planes(const Pack<T>* first) const {
    return {first, layout_.exceeds_cache() ? line_.length() : 0, layout_.part_pitch, ceil_div(16, line_.stages())};
  }

  void forward_tile(const Tile& tile, const T* x, Pack<T>* work, int parity) const {
    const Scratch s = scratch();
    const Index width = tile.packs.size(), pitch = pitch_, plane = layout_.part_pitch, length = line_.length();
    Pack<T>* const first_row = s.columns + line_.size() - rows_;
    auto piece = tile.pieces.begin();
    for (Index y = 0, lagging = 1 - ring_rows; lagging < rows_; ++y, ++lagging) {
      std::fill_n(s.row(y), 2 * lanes<T> * width, T{0});
      for (; piece != tile.pieces.end() && piece->y == y; ++piece)
        copy_adding<T>(piece->count, x + piece->in_vector, nullptr, s.row(y) + piece->in_row);
      for (Index pack = 0; pack < width && lagging >= 0; ++pack)
        first_row[pack * pitch + lagging] = deinterleave(s.row(lagging) + 2 * lanes<T> * pack);
    }
    for (Index pack = 0; pack < width; ++pack) {
      Pack<T>*const plus = work + position(tile, 0, pack), *const minus = work + position(tile, 1, pack);
      if (is_folded()) line_.unfold(s.columns + pack * pitch, signs_.of(tile.packs.begin + pack, parity));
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
      if (layout_.branches == 1 && parity == 0) {
        for (Index y = 0; y < line_.size(); ++y) emit(y, s.plus[y]);
        continue;
      }
      parity == 0 ? line_.merge(s.plus, s.minus, sign, 0, emit)
                  : line_.merge_mirrored(s.plus, is_folded(), signs_.of(tile.packs.begin + pack, parity), emit);
    }
    const Pack<T>* const first_row = s.columns + line_.size() - rows_;
    Index y = tile.pieces.empty() ? 0 : tile.pieces.front().y;
    for (const Piece& piece : tile.pieces) {
      for (y = std::max(y, piece.y); y < std::min(piece.y + ring_rows, rows_); ++y) {
        for (Index pack = 0; pack < width; ++pack)
          interleave<T>(first_row[pack * pitch + y], s.row(y) + 2 * lanes<T> * pack);
      }
      copy_adding(piece.count, s.row(piece.y) + piece.in_row, addend == nullptr ? nullptr : addend + piece.in_vector,
                  result + piece.in_vector);
    }
  }

  const WorkLayout<T>& layout_;
  HostWorkspace& workspace_;
  Index rows_;
  RowSigns<T> signs_{1};
  Line<T> line_;
  Index pitch_, widest_ = 0;
  std::vector<Tile> tiles_;
};

}  // namespace aureole::AUREOLE_ISA
