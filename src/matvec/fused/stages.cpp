#include "matvec/fused/stages.hpp"

namespace aureole::AUREOLE_ISA {
namespace {

enum class StageKind { copying, forward, inverse };

/// In place, loads and stores share their offsets, which then all fit in registers.
template <class T, int radix, StageKind kind>
[[gnu::flatten]] void stage(const Pack<T>* source, Index direction, Pack<T>* target, Index blocks, Index span,
                            const T* twiddles, Lookahead<T>& lookahead) {
  constexpr bool inverse = kind == StageKind::inverse;
  Lookahead<T> ahead = lookahead;
  const Index burst = (ahead.per_16_packs * radix + 15) / 16;
  const Index stride = direction * span;
  for (Index block = 0; block < (kind == StageKind::copying ? 1 : blocks); ++block) {
    for (Index i = 0; i < span; ++i, ++target) {
      if (ahead.remaining > 0) {
        for (Index n = 0; n < burst; ++n, ahead.next += ahead.step) prefetch(ahead.next);
        ahead.remaining -= burst;
      }
      butterfly_between<radix, inverse ? 1 : -1, T>(
          [&](auto a) {
            const Pack<T> v =
                loaded_once(kind == StageKind::copying ? source[direction * i + a * stride] : target[a * span]);
            return !inverse && a > 0 ? v.times(twiddles[2 * a - 2], twiddles[2 * a - 1]) : v;
          },
          [&](auto a, const Pack<T>& v) {
            target[a * span] = inverse && a > 0 ? v.times_conjugate(twiddles[2 * a - 2], twiddles[2 * a - 1]) : v;
          });
    }
    target += (radix - 1) * span;
    twiddles += 2 * (radix - 1);
  }
  lookahead = ahead;
}

}  // namespace

template <class T>
StageKernels<T> stage_kernels(int radix) {
  StageKernels<T> kernels{};
  unrolled<stage_costs.largest_radix>([&](auto i) {
    if (radix != i + 1) return;
    kernels = {stage<T, i + 1, StageKind::copying>, stage<T, i + 1, StageKind::forward>,
               stage<T, i + 1, StageKind::inverse>};
  });
  return kernels;
}

template StageKernels<float> stage_kernels<float>(int);
template StageKernels<double> stage_kernels<double>(int);

}  // namespace aureole::AUREOLE_ISA
