#pragma once

#include <optional>

#include "core/instruction_set.hpp"
#include "core/types.hpp"

namespace aureole {

/// The memory of the CPU's fused convolution. Its arrays are padded to whole vector registers, which hardly matters
/// for a compact box but makes those of a line or a plate several times larger.
struct ConvolutionBytes {
  double table;    ///< One table of the tensor's spectrum, over all ranks.
  double work;     ///< The array between the passes, if no column of the box is empty.
  double scratch;  ///< For each thread.
  double set_up;   ///< The tensor by distance, while the spectrum is made.
};

/// `lengths` are those of the box, or less for a circulant. Without an instruction set nothing is padded.
ConvolutionBytes convolution_bytes(const Int3& lengths, Precision precision, std::optional<InstructionSet> set);

}  // namespace aureole
