#pragma once

#include <optional>

#include "linalg/pass.hpp"
#include "ocl/operands.hpp"

namespace aureole {

bool has_vector_in(const Pass& pass, Precision precision);

/// Runs a pass over vectors of `size` complex numbers, by the one kernel that reads its steps as data. Parts that share
/// no vector run side by side.
std::vector<Complex> run_pass(Device& device, Index size, const Pass& pass);

/// Runs a pass that is one routine of CLBlast; nothing for any other.
std::optional<std::vector<Complex>> run_blas_pass(Device& device, Index size, const Pass& pass);

}  // namespace aureole
