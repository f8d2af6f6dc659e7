#pragma once

#include "matvec/backend.hpp"

namespace aureole {

/// Several back ends for the same voxels, such as those of a node's GPUs, as one. The lanes of `threads` are dealt out
/// to them in turn, so a vector is of use only in the lane that made it. Each has a copy of every convolution.
std::unique_ptr<Backend> make_spread_backend(std::vector<std::unique_ptr<Backend>> parts, const Threads& threads);

}  // namespace aureole
