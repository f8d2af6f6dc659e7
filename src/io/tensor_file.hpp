#pragma once

#include "core/args.hpp"
#include "core/mat3.hpp"

namespace aureole {

/// Takes the arguments of -eps_tensor: the real and imaginary parts of xx, xy, xz, yx ... zz for each domain, or a file
/// that lists them.
std::vector<Mat3> parse_tensors(Args& args);

}  // namespace aureole
