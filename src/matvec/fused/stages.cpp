#include "matvec/fused/stages.hpp"

namespace aureole::AUREOLE_ISA {
namespace {

template <class T, int radix, bool inverse>
[[gnu::flatten]] void stage(const Pack<T>* source, Index direction, Pack<T>* target, Index blocks, Index span,
                            const T* twiddles, Lookahead<T>& lookahead) {
  Lookahead<T> ahead = lookahead;
  const Index burst = (ahead.per_16_packs * radix + 15) / 16;
  const Index stride = direction * span;
  for (Index block = 0; block < blocks; ++block) {
    for (Index i = 0; i < span; ++i, source += direction, ++target) {
      if (ahead.remaining > 0) {
        for (Index n = 0; n < burst; ++n, ahead.next += ahead.step) prefetch(ahead.next);
        ahead.remaining -= burst;
      }
      Pack<T> v[radix];
      unrolled<radix>([&](auto a) {
        v[a] = source[a * stride];
        if constexpr (!inverse && a > 0) v[a] = v[a].times(twiddles[2 * a - 2], twiddles[2 * a - 1]);
      });
      butterfly<radix, inverse ? 1 : -1, T>(v);
      unrolled<radix>([&](auto a) {
        if constexpr (inverse && a > 0) v[a] = v[a].times(twiddles[2 * a - 2], -twiddles[2 * a - 1]);
        target[a * span] = v[a];
      });
    }
    source += (radix - 1) * stride;
    target += (radix - 1) * span;
    twiddles += 2 * (radix - 1);
  }
  lookahead = ahead;
}

}  // namespace

template <class T>
StageKernel<T> stage_kernel(int radix, bool inverse) {
  StageKernel<T> kernel = nullptr;
  unrolled<stage_costs.largest_radix>([&](auto i) {
    if (radix == i + 1) kernel = inverse ? stage<T, i + 1, true> : stage<T, i + 1, false>;
  });
  return kernel;
}

template StageKernel<float> stage_kernel<float>(int, bool);
template StageKernel<double> stage_kernel<double>(int, bool);

}  // namespace aureole::AUREOLE_ISA
