#pragma once

#include "matvec/fused/pack.hpp"
#include "matvec/line_plan.hpp"

namespace aureole::AUREOLE_ISA {

inline constexpr StageCosts stage_costs{
    .largest_radix = 16, .radix_in_registers = AUREOLE_VECTOR_BYTES == 64 ? 12 : 6, .per_stage = 6, .per_element = 10};

/// Packs to fetch from memory a few at a time during the stages, so that the wait for them is hidden by arithmetic.
template <class T>
struct Lookahead {
  const Pack<T>* next = nullptr;
  Index remaining = 0, step = 1;
  Index per_16_packs = 0;  ///< How many for every 16 packs that a stage transforms.
};

/// One stage over consecutive blocks of radix * span packs.
template <class T>
using StageKernel = void (*)(const Pack<T>* source, Index direction, Pack<T>* target, Index blocks, Index span,
                             const T* twiddles, Lookahead<T>& lookahead);

template <class T>
struct StageKernels {
  StageKernel<T> copying;           ///< Forward, on one block: it reads source[direction * i] and writes target[i].
  StageKernel<T> forward, inverse;  ///< In place on the target.
};

template <class T>
StageKernels<T> stage_kernels(int radix);

}  // namespace aureole::AUREOLE_ISA
