#pragma once

#include "matvec/fused/pack.hpp"
#include "matvec/line_plan.hpp"

namespace aureole::AUREOLE_ISA {

inline constexpr StageCosts stage_costs{
    .largest_radix = 16, .radix_in_registers = AUREOLE_VECTOR_BYTES == 64 ? 12 : 6, .per_stage = 6, .per_element = 10};

/// One stage over consecutive blocks of radix * span packs. It reads source[direction * i] and writes target[i].
template <class T>
using StageKernel = void (*)(const Pack<T>* source, Index direction, Pack<T>* target, Index blocks, Index span,
                             const T* twiddles);

template <class T>
StageKernel<T> stage_kernel(int radix, bool inverse);

}  // namespace aureole::AUREOLE_ISA
