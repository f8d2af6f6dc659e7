#pragma once

#include <algorithm>
#include <vector>

#include "matvec/fused/stages.hpp"

namespace aureole::AUREOLE_ISA {

/// The two branches of lines of `size` elements (see line_plan.hpp), each element `width` packs. The minus branch is
/// the array reversed pack by pack, so its elements have their packs in reverse order too. A line longer than the
/// transform wraps round, which makes the convolution a circulant.
template <class T>
class Line {
 public:
  Line(Index size, Index length, Index width, double twist = usual_twist)
      : size_(size * width), length_(length * width), width_(width) {
    for (const LineStage& planned : plan_line(length, stage_costs, twist)) {
      const Index blocks_per_part = stages_.empty() ? 0 : planned.blocks / parts();
      Stage& stage = stages_.emplace_back(
          Stage{planned.radix, blocks_per_part, planned.span * width, stage_kernels<T>(planned.radix), {}});
      for (const Complex w : planned.twiddles) stage.twiddles.insert(stage.twiddles.end(), {T(w.real()), T(w.imag())});
    }
  }

  /// In packs: of the values, of one branch, and of the array that holds the values.
  Index size() const { return size_; }
  Index length() const { return length_; }
  Index room() const { return std::max(size_, length_); }

  /// The first stage leaves this many independent parts.
  Index parts() const { return stages_.front().radix; }
  Index stages() const { return std::ssize(stages_); }
  bool wraps() const { return size_ > length_; }

  /// The array of one branch, null for a minus branch that symmetry makes needless, and what to fetch while it is
  /// transformed.
  struct Branch {
    Pack<T>* data;
    Lookahead<T> lookahead = {};
  };

  /// The first stage of both branches. It may change `values`, which may be the plus branch unless the line wraps.
  void begin(Pack<T>* values, Branch& plus, Branch& minus) const {
    if (!wraps()) std::fill(values + size_, values + length_, Pack<T>{});
    for (Index i = 0; i < length_ && wraps(); ++i) {
      const Pack<T> wrapped = i + length_ < size_ ? values[i + length_] : Pack<T>{};
      plus.data[i] = minus_i(values[i], wrapped);
      values[i] = plus_i(values[i], wrapped);
    }
    first_stage(stages_.front().kernels.copying, values + length_ - 1, -1, minus);
    const StageKernels<T>& kernels = stages_.front().kernels;
    first_stage(wraps() || plus.data == values ? kernels.forward : kernels.copying, values, 1, plus);
  }

  /// The later stages on some parts of one branch, and their inverse.
  void go_on(Branch& branch, Range parts) const {
    for (auto stage = stages_.begin() + 1; stage != stages_.end(); ++stage)
      run(*stage, stage->kernels.forward, branch, parts);
  }
  void go_back(Branch& branch, Range parts) const {
    for (auto stage = stages_.rbegin(); stage + 1 != stages_.rend(); ++stage)
      run(*stage, stage->kernels.inverse, branch, parts);
  }
  /// Undoes the first stage.
  void end(Branch& branch) const { first_stage(stages_.front().kernels.inverse, branch.data, 1, branch); }

  /// Calls emit(i, value) with plus + sign * minus, for the packs from `first` on. Before those that wrap, that is
  /// plus[i] + sign * minus[length() - 1 - i].
  void merge(const Pack<T>* plus, const Pack<T>* minus, T sign, Index first, auto emit) const {
    const Index wrapping = std::max(first, size_ - length_), direct = std::min(size_, length_), length = length_;
    for (Index i = first; i < wrapping; ++i) {
      const Pack<T> a = plus[i], b = minus[length - 1 - i].times(sign);
      emit(i, a + b);
      emit(i + length, Pack<T>{b.im - a.im, a.re - b.re});
    }
    for (Index i = wrapping; i < direct; ++i) emit(i, plus[i] + minus[length - 1 - i].times(sign));
  }

  /// The same for a symmetric line, whose minus branch is the plus branch mirrored, times sign(w) in pack w. Of a
  /// folded line only the upper half is emitted; see unfold().
  void merge_mirrored(const Pack<T>* plus, bool folded, auto sign, auto emit) const {
    const Index length = length_, width = width_, last = size_ - width_;
    const auto at = [=](Index i) { return i < length ? plus[i] : Pack<T>{-plus[i - length].im, plus[i - length].re}; };
    for (Index w = 0; w < width; ++w) {
      const Simd<T> own_sign = sign(w);
      for (Index i = 0; i <= last - i; i += width) {
        const Pack<T> sum = at(i + w) + at(last - i + w).times(own_sign);
        if (!folded) emit(i + w, sum);
        emit(last - i + w, sum.times(folded && i == last - i ? root_half * own_sign : own_sign));
      }
    }
  }

  /// Completes a symmetric line from its upper half. A folding keeps an element in the mirror plane divided by sqrt 2.
  void unfold(Pack<T>* values, auto sign) const {
    const Index width = width_, last = size_ - width_;
    for (Index w = 0; w < width; ++w) {
      const Simd<T> own_sign = sign(w);
      Index i = 0;
      for (; i < last - i; i += width) values[i + w] = values[last - i + w].times(own_sign);
      if (i == last - i) values[i + w] = values[i + w].times(root_half * (1 + own_sign));
    }
  }

  void forward(Pack<T>* values, Branch plus, Branch minus) const {
    begin(values, plus, minus);
    for (Branch* branch : {&minus, &plus}) go_on(*branch, {0, parts()});
  }
  void backward(Branch plus, Branch minus) const {
    for (Branch* branch : {&plus, &minus}) {
      go_back(*branch, {0, parts()});
      end(*branch);
    }
  }

  /// The spectrum, in place, of a sequence given as in Octant. parity(w) is +1 or -1 for each lane of pack w.
  void symmetric_spectrum(Pack<T>* values, auto parity) const {
    for (Index w = 0; w < width_; ++w) {
      const Simd<T> sign = parity(w);
      Pack<T>* const line = values + w;
      line[0] = minus_i(line[0].times((1 + sign) / 2), line[0].times((1 - sign) / 2));
      for (Index i = width_, mirror = length_ - width_; i <= mirror; i += width_, mirror -= width_) {
        const Pack<T> a = line[i], b = line[mirror];
        line[i] = plus_i(a, b.times(sign));
        line[mirror] = plus_i(b, a.times(sign));
      }
    }
    Branch branch{values};
    first_stage(stages_.front().kernels.forward, values, 1, branch);
    go_on(branch, {0, parts()});
  }

 private:
  static constexpr T root_half = T(std::numbers::sqrt2 / 2);

  struct Stage {
    Index radix, blocks_per_part, span;
    StageKernels<T> kernels;
    std::vector<T> twiddles;
  };

  void first_stage(StageKernel<T> kernel, const Pack<T>* source, Index direction, Branch& target) const {
    if (target.data == nullptr) return;
    const Stage& stage = stages_.front();
    kernel(source, direction, target.data, 1, stage.span, stage.twiddles.data(), target.lookahead);
  }

  void run(const Stage& stage, StageKernel<T> kernel, Branch& branch, Range parts) const {
    if (branch.data == nullptr) return;
    const Index first = parts.begin * stage.blocks_per_part;
    Pack<T>* const data = branch.data + first * stage.radix * stage.span;
    kernel(data, 1, data, parts.size() * stage.blocks_per_part, stage.span,
           stage.twiddles.data() + 2 * first * (stage.radix - 1), branch.lookahead);
  }

  Index size_, length_, width_;
  std::vector<Stage> stages_;
};

}  // namespace aureole::AUREOLE_ISA
