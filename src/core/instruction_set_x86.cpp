#include "core/instruction_set.hpp"

namespace aureole {

InstructionSet best_instruction_set() {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return InstructionSet::baseline;
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
  return avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
}

}  // namespace aureole
