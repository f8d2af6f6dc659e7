#pragma once

#include <array>

#include "core/args.hpp"

namespace aureole {

enum class InstructionSet { baseline, avx2, avx512 };

inline constexpr std::array<Choice<InstructionSet>, 3> instruction_sets{{
    {"baseline", InstructionSet::baseline, "128-bit vectors: any x86-64 or Arm processor"},
    {"avx2", InstructionSet::avx2, "256-bit vectors with fused multiply-add"},
    {"avx512", InstructionSet::avx512, "512-bit vectors"},
}};

/// The widest set that this processor runs.
InstructionSet best_instruction_set();

/// The member of a family of kernels, compiled once per instruction set, that goes with `set`.
template <class Kernels>
const Kernels& kernels_for(InstructionSet set) {
  if (set == InstructionSet::avx512) return Kernels::avx512();
  return set == InstructionSet::avx2 ? Kernels::avx2() : Kernels::baseline();
}

}  // namespace aureole
