#include "core/instruction_set.hpp"

namespace aureole {

InstructionSet best_instruction_set() { return InstructionSet::baseline; }

}  // namespace aureole
